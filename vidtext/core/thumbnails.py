"""Small pictures of frames."""

import io

from vidtext.core.evidence import Frame

# About 5 kB each, so that a report can hold 10,000 of them.
LARGEST_PIXELS = (256, 192)
JPEG_QUALITY = 65


def to_jpeg(frame: Frame) -> bytes:
    from PIL import Image  # a search reads the store, and has no use for this slow import

    image = Image.fromarray(frame.image)
    image.thumbnail(LARGEST_PIXELS)
    file = io.BytesIO()
    image.save(file, "JPEG", quality=JPEG_QUALITY, optimize=True)
    return file.getvalue()
