"""The photos, streams and documents of the other site, cacheable as real ones are."""

import io
from functools import cache, partial

import av
from matplotlib.figure import Figure

from harness.site import Reply
from tests.support.looks import PHOTOS
from tests.support.photos import encoded, photo

KEPT = {"Cache-Control": "max-age=3600"}
SHARED = KEPT | {"Access-Control-Allow-Origin": "*"}
RATE = 10
# A canvas's backdrop. Every part of it is far below the threshold, and so is the whole with the cat
# on it: only a look at the cat alone can flag such a canvas.
SKY, CANVAS = "hubble_deep_field.jpg", (680, 580)


@cache
def resized(name, size=(600, 400)):
    return photo(PHOTOS.get(name, name)).resize(size)


def jpeg(name, size=(600, 400), number=0):
    """Each number gives another corner, so that no two photos can share a verdict."""
    image = resized(name, size).copy()
    image.paste(tuple(number // 8**digit % 8 * 32 for digit in range(3)), (0, 0, 8, 8))
    return encoded(image, "JPEG", quality=90)


def _photo(name, size, headers, request):
    number = int(request.path.partition("?")[2] or 0)
    return Reply(jpeg(name, size, number), "image/jpeg", headers)


def _stream(name, folder):
    """One second of HLS, in two segments."""
    folder.mkdir()
    options = {"hls_time": "0.5", "hls_playlist_type": "vod", "hls_segment_type": "fmp4"}
    with av.open(str(folder / "stream.m3u8"), "w", "hls", options=options) as container:
        # Not every build of a browser has H.264.
        stream = container.add_stream("libvpx-vp9", RATE, {"crf": "10", "cpu-used": "8", "g": "5"})
        codec = stream.codec_context
        codec.width, codec.height, codec.bit_rate = 600, 400, 0
        codec.colorspace = 6  # BT.601, which the conversion from RGB uses.
        for _ in range(RATE):
            container.mux(stream.encode(av.VideoFrame.from_image(resized(name))))
        container.mux(stream.encode())
    return {
        f"/{name}/{path.name}": Reply(path.read_bytes(), "application/octet-stream", SHARED)
        for path in folder.iterdir()
    }


def _document(name):
    """One page, of which the photo fills a thirteenth, beside text and over a backdrop."""
    width, height = CANVAS
    figure = Figure(figsize=(width / 96, height / 96), dpi=96)
    for shown, (left, top, across, down) in [
        (SKY, (0, 0, *CANVAS)),
        (name, (440, 400, 210, 140)),
    ]:
        axes = figure.add_axes(
            (left / width, 1 - (top + down) / height, across / width, down / height)
        )
        axes.imshow(resized(shown, (across, down)), interpolation="none")
        axes.axis("off")
    figure.text(0.03, 0.93, "A report", size=22, color="white")
    figure.text(
        0.03, 0.1, "\n".join(["The engine was taken apart, cleaned and oiled."] * 6), color="white"
    )
    file = io.BytesIO()
    figure.savefig(file, format="pdf")
    return Reply(file.getvalue(), "application/pdf", SHARED)


def file_routes(folder):
    """Photos have CORS headers only under /cors. What scripts fetch has them everywhere."""
    fetched = {}
    for name in ("fine", "flagged"):
        fetched |= _stream(name, folder / name) | {f"/{name}.pdf": _document(name)}
    routes = {}
    for prefix, headers in {"/plain": KEPT, "/cors": SHARED}.items():
        routes |= {prefix + path: reply for path, reply in fetched.items()}
        routes[f"{prefix}/tile.jpg"] = partial(_photo, "first", (256, 256), headers)
        routes[f"{prefix}/sky.jpg"] = partial(_photo, SKY, CANVAS, headers)
        for name in PHOTOS:
            routes[f"{prefix}/{name}.jpg"] = partial(_photo, name, (600, 400), headers)
            routes[f"{prefix}/large/{name}.jpg"] = partial(_photo, name, (1200, 800), headers)
    return routes
