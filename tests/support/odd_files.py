"""Files as cameras, editors and scanners really write them."""

import gzip
import io
import struct
import zlib

import imagecodecs
import numpy as np
import pillow_heif
import tifffile

from tests.support.formats import address, svg
from tests.support.photos import encoded

PQ, HLG, BT2020 = 16, 18, 9
SHORT, LONG = 3, 4
XMP = b'<x:xmpmeta><rdf:Description tiff:Orientation="6"/></x:xmpmeta>'


def in_hdr(image, transfer, bits):
    """BT.2100 samples, with the picture's white at 203 nits."""
    coded = np.asarray(image) / 255
    light = np.where(coded <= 0.04045, coded / 12.92, ((coded + 0.055) / 1.055) ** 2.4)
    light = light @ [[0.6274, 0.0691, 0.0164], [0.3293, 0.9195, 0.088], [0.0433, 0.0114, 0.8956]]
    if transfer == PQ:
        power = (light * 0.0203) ** (2610 / 16384)
        signal = ((107 + 2413 * power) / (128 + 2392 * power)) ** (2523 / 32)
    else:
        scene = 0.265 * light ** (1 / 1.2)
        upper = 0.17883277 * np.log(np.maximum(12 * scene - 0.28466892, 1e-6)) + 0.55991073
        signal = np.where(scene <= 1 / 12, np.sqrt(3 * scene), upper)
    return np.round(signal * (2**bits - 1)).astype("<u2")


def hdr_file(image, format, transfer):
    if format == "AVIF":
        tags = {"primaries": BT2020, "transfer": transfer, "matrix": BT2020}
        samples = in_hdr(image, transfer, 10)
        return imagecodecs.avif_encode(
            samples, 95, speed=10, bitspersample=10, numthreads=1, **tags
        )
    samples = in_hdr(image, transfer, 16)
    if format == "PNG":
        return with_chunk(imagecodecs.png_encode(samples), b"cICP", bytes([BT2020, transfer, 0, 1]))
    tags = {"color_primaries": BT2020, "transfer_characteristics": transfer}
    heif = pillow_heif.from_bytes("RGB;16", image.size, samples.tobytes())
    heif.save(file := io.BytesIO(), quality=90, matrix_coefficients=BT2020, **tags)
    return file.getvalue()


def exif(*entries):
    """Of (tag, type, count, value)."""
    fields = b"".join(struct.pack("<HHII", *entry) for entry in entries)
    return b"II*\0" + struct.pack("<IH", 8, len(entries)) + fields + bytes(4)


def with_segment(jpeg, marker, body):
    """In place of JFIF's, as in a camera's file."""
    return jpeg[:2] + struct.pack(">BBH", 0xFF, marker, len(body) + 2) + body + jpeg[20:]


def chunk(kind, body, is_stale=False):
    checksum = zlib.crc32(kind + body) ^ is_stale
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", checksum)


def with_chunk(png, *arguments):
    return bytes(png[:33]) + chunk(*arguments) + bytes(png[33:])


def tiff(samples, **options):
    tifffile.imwrite(file := io.BytesIO(), samples, **options)
    return file.getvalue()


def with_every_pixel(image):
    """Each shows `image`, whatever else is odd about it."""
    jpeg, png = encoded(image, "JPEG", quality=95), encoded(image)
    progressive = encoded(image, "JPEG", quality=95, progressive=True)
    apng = encoded(image, save_all=True, append_images=[image.rotate(180)])
    limits, samples = jpeg.index(b"\xff\xda") + 11, np.asarray(image)
    deep, opaque = samples.astype(np.uint16) * 257, np.full(samples.shape[:2], 255, np.uint8)
    rows = zlib.compress(b"".join(b"\0" + row.tobytes() for row in samples))[:-4] + bytes(4)
    long_xmp = b"XML:com.adobe.xmp\0\1\0\0\0" + zlib.compress(b" " * 5_000_000)
    resolution = b"Exif\0\0" + exif((282, 2, 1, 0), (296, SHORT, 1, 2))
    with_exif = {"quality": 95, "exif": b"Exif\0\0" + exif((296, SHORT, 1, 2))}
    avif = encoded(image, "AVIF", speed=10, **with_exif)
    drawing = svg(f'<desc>猫</desc><image href="{address(png)}"/>', *image.size)
    return {
        "JPEG without its end": jpeg[:-2],
        "progressive JPEG without its end": progressive[:-2],
        "JPEG padded with zeros": jpeg + bytes(9000),
        "panorama": jpeg[:limits]
        + bytes(3)
        + jpeg[limits + 3 : -2]
        + np.random.default_rng(0).bytes(4096),
        "JPEG with a stray marker": jpeg[:-2] + b"\xff\x9d\x12\x34\xff\xd9",
        "JPEG with an empty resolution": with_segment(jpeg, 0xE1, resolution),
        "JPEG with an empty profile": with_segment(jpeg, 0xE2, b"ICC_PROFILE\0"),
        "JPEG with an empty index": with_segment(jpeg, 0xE2, b"MPF\0"),
        "JPEG with a short Adobe segment": with_segment(jpeg, 0xEE, b"Adobe"),
        "PNG with a stale checksum": with_chunk(png, b"tEXt", b"Software\0editor", True),
        "PNG with a stale gamma": with_chunk(png, b"gAMA", b"\0\0\0\1", True),
        "PNG with long XMP": with_chunk(png, b"iTXt", long_xmp),
        "PNG without its end": png[:-12],
        "PNG with a wrong zlib checksum": png[:33] + chunk(b"IDAT", rows) + png[-12:],
        "APNG with a stale checksum": with_chunk(apng, b"tEXt", b"Software\0editor", True),
        "APNG with long XMP": with_chunk(apng, b"iTXt", long_xmp),
        "AVIF with damaged EXIF": avif.replace(b"II*\0", bytes(4)).replace(b"MM\0*", bytes(4)),
        "AVIF padded with zeros": avif + bytes(9000),
        "WebP whose EXIF ends in zeros": encoded(
            image, "WEBP", quality=95, exif=exif() + bytes(9000)
        ),
        "planar 16-bit TIFF": tiff(deep.transpose(2, 0, 1), photometric="rgb", planarconfig=2),
        "tiled BigTIFF": tiff(deep, tile=(32, 32), bigtiff=True, byteorder=">"),
        "TIFF in Zstandard": tiff(samples, compression="zstd"),
        "CMYK TIFF with alpha": tiff(
            np.dstack([image.convert("CMYK"), opaque]), photometric=5, extrasamples=[2]
        ),
        "gzipped SVG": gzip.compress(drawing),
        "SVG in Shift JIS": f'<?xml version="1.0" encoding="Shift_JIS"?>{drawing.decode()}'.encode(
            "sjis"
        ),
    }


def turned_for_some(image):
    """A browser shows `image`, and other viewers turn it a quarter to the right."""
    jpeg, png, turn = encoded(image, "JPEG", quality=95), encoded(image), exif((274, SHORT, 1, 6))
    as_hex = zlib.compress(b"\nexif\n%8d\n%s\n" % (len(turn), turn.hex().encode()))
    return {
        "JPEG, in XMP": with_segment(jpeg, 0xE1, b"http://ns.adobe.com/xap/1.0/\0" + XMP),
        "JPEG, in 32 bits": with_segment(jpeg, 0xE1, b"Exif\0\0" + exif((274, LONG, 1, 6))),
        "PNG, in XMP": with_chunk(png, b"iTXt", b"XML:com.adobe.xmp" + bytes(5) + XMP),
        "PNG, in text": with_chunk(png, b"zTXt", b"Raw profile type exif\0\0" + as_hex),
        "PNG, after the pixels": png[:-12] + chunk(b"eXIf", turn) + png[-12:],
        "WebP": encoded(image, "WEBP", quality=95, exif=turn),
    }
