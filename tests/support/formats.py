"""A harmless photo in each format that is read."""

import base64
import io
from functools import cache

import pillow_heif
import pillow_jxl  # noqa: F401 (It registers its encoder.)

from tests.support.photos import encoded, photo


def heic(*images, **options):
    file, heif = io.BytesIO(), pillow_heif.HeifFile()
    for image in images:
        heif.add_from_pillow(image)
    heif.save(file, enc_params={"preset": "ultrafast"}, **options)
    return file.getvalue()


def address(content, kind="image/png"):
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def svg(inside, width=96, height=64):
    spaces = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
    return f'<svg {spaces} viewBox="0 0 {width} {height}">{inside}</svg>'.encode()


def small():
    return photo("coffee.png").resize((96, 64))


@cache
def in_each_format():
    image = small()

    def moving(format, **options):
        frames = [image.rotate(180), image.rotate(90)]
        return encoded(image, format, save_all=True, append_images=frames, **options)

    return {
        "JPEG": encoded(image, "JPEG", quality=95),
        "progressive JPEG": encoded(image, "JPEG", quality=95, progressive=True),
        "CMYK JPEG": encoded(image.convert("CMYK"), "JPEG", quality=95),
        "MPO": moving("MPO", quality=95),
        "PNG": encoded(image),
        "APNG": moving("PNG"),
        "GIF": moving("GIF"),
        "WebP": moving("WEBP", quality=95),
        "AVIF": encoded(image, "AVIF", quality=95, speed=10),
        "BMP": encoded(image, "BMP"),
        "ICO": encoded(image, "ICO", sizes=[(96, 64)]),
        "TIFF": moving("TIFF", compression="tiff_lzw"),
        "HEIC": heic(image, quality=90),
        "JPEG XL": encoded(image, "JXL", quality=95, effort=1),
        "SVG": svg(f'<image href="{address(encoded(image))}"/>'),
    }
