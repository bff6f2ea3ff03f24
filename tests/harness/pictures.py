"""Images for tests."""

import random
import struct
import zlib


def png(width=32, height=24):
    """Noise, so that each is different and none can be compressed."""

    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    header = struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    rows = b"".join(b"\0" + random.randbytes(width * 3) for _ in range(height))
    chunks = [(b"IHDR", header), (b"IDAT", zlib.compress(rows)), (b"IEND", b"")]
    return b"\x89PNG\r\n\x1a\n" + b"".join(chunk(*one) for one in chunks)


def size(image):
    """The width and height of a PNG or a JPEG."""
    if image.startswith(b"\x89PNG"):
        return struct.unpack_from(">II", image, 16)
    at = 2
    while image[at + 1] not in (0xC0, 0xC2):
        at += 2 + struct.unpack_from(">H", image, at + 2)[0]
    return struct.unpack_from(">HH", image, at + 5)[::-1]
