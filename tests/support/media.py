"""The files that the test sites serve, each made from a harmless photo."""

import base64
import io
import re
import time
import wave

import av
from PIL import Image

from harness.site import Reply, page
from tests.support.looks import HEIGHT, PHOTOS, WIDTH, picture
from tests.support.photos import encoded, photo

RATE = 10


def data_url(name):
    return f"data:image/png;base64,{base64.b64encode(encoded(picture(name))).decode()}"


def ranged(content, content_type):
    def reply(request):
        start = int(re.search(r"\d+", request.headers.get("Range", "0"))[0])
        span = {"Content-Range": f"bytes {start}-{len(content) - 1}/{len(content)}"}
        return Reply(content[start:], content_type, span, 206)

    return reply


def mp4(*scenes, scale=1, keyframe_seconds=5):
    """In H.264, with its index at the end, as cameras write it."""
    file = io.BytesIO()
    with av.open(file, "w", "mp4") as container:
        keyframes = f"keyint={keyframe_seconds * RATE}:scenecut=0"
        options = {"crf": "12", "preset": "ultrafast", "x264-params": keyframes}
        encode(container, container.add_stream("libx264", RATE, options), scenes, scale)
    return file.getvalue()


def video(*scenes, scale=1):
    file = io.BytesIO()
    with av.open(file, "w", "webm") as container:
        stream = container.add_stream("libvpx-vp9", RATE, {"crf": "4", "cpu-used": "8"})
        encode(container, stream, scenes, scale)
    return ranged(file.getvalue(), "video/webm")


def encode(container, stream, scenes, scale):
    """Each scene is a photo's name and a number of seconds."""
    codec = stream.codec_context
    codec.width, codec.height, codec.bit_rate = WIDTH * scale, HEIGHT * scale, 0
    codec.colorspace = 6  # BT.601, which the conversion from RGB uses.
    for name, seconds in scenes:
        image = photo(PHOTOS[name]).resize((codec.width, codec.height))
        for _ in range(int(seconds * RATE)):
            container.mux(stream.encode(av.VideoFrame.from_image(image)))
    container.mux(stream.encode())


def silence():
    file = io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(160_000))
    return Reply(file.getvalue(), "audio/wav")


def slowly(content, pieces=4):
    step = len(content) // pieces + 1
    for start in range(0, len(content), step):
        yield content[start : start + step]
        time.sleep(0.1)


def routes_for(name):
    image = picture(name)
    png = encoded(image)
    unstored = Reply(png, headers={"Cache-Control": "no-store"})
    refused = Reply(b"", status=403)
    svg = f"""<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}">
        <image href="{data_url(name)}"/></svg>"""
    unsized = svg.replace(f'width="{WIDTH}" height="{HEIGHT}"', f'viewBox="0 0 {WIDTH} {HEIGHT}"')
    # One frame of the first photo, then this one for good.
    frames = {"save_all": True, "append_images": [image], "duration": [100, 60_000], "loop": 0}
    first = picture("first")
    # Its first cell has the first photo. On the busy ground the server finds no panel.
    sprites = first.resize((WIDTH * 5, HEIGHT * 5))
    sprites.paste(first)
    sprites.paste(image, (WIDTH * 2, HEIGHT * 2))
    return {
        f"/{name}.png": Reply(png),
        f"/large/{name}.jpg": Reply(
            encoded(image.resize((WIDTH * 9, HEIGHT * 9)), "JPEG", quality=95), "image/jpeg"
        ),
        f"/small/{name}.png": Reply(encoded(image.resize((126, 84), Image.Resampling.LANCZOS))),
        f"/sprites/{name}.png": Reply(encoded(sprites, compress_level=1)),
        f"/slow/{name}.png": lambda _: Reply(slowly(png)),
        f"/kept/{name}.png": Reply(png, headers={"Cache-Control": "max-age=60"}),
        f"/unstored/{name}.png": unstored,
        f"/cookie/{name}.png": lambda r: unstored if r.headers["Cookie"] else refused,
        f"/referer/{name}.png": lambda r: unstored if r.headers["Referer"] else refused,
        f"/no-referer/{name}.png": lambda r: refused if r.headers["Referer"] else unstored,
        f"/moved/{name}.png": Reply(b"", headers={"Location": f"/{name}.png?moved"}, status=302),
        f"/{name}.svg": Reply(svg.encode(), "image/svg+xml"),
        f"/unsized/{name}": Reply(unsized.encode(), "image/svg+xml"),
        f"/unsized/{name}.png": Reply(unsized.encode(), "image/svg+xml"),
        f"/{name}.gif": Reply(encoded(first, "GIF", **frames), "image/gif"),
        f"/{name}.apng": Reply(encoded(first, "PNG", **frames), "image/png"),
        f"/{name}.webp": Reply(encoded(first, "WEBP", lossless=True, **frames), "image/webp"),
        f"/{name}.webm": video((name, 2)),
        f"/{name}.html": page(f"<body style=margin:0><img src={name}.png>"),
        f"/{name}.css": Reply(
            f".{name} > p {{ background: url({name}.png) }}".encode(), "text/css"
        ),
    }


def all_routes():
    pictures = {path: route for name in PHOTOS for path, route in routes_for(name).items()}
    return pictures | {"/silence.wav": silence()}
