"""zlib streams whose length is known."""

import zlib

import numpy as np

from svdlab.core.arrays import Array


def inflate(data: memoryview, size: int) -> Array:
    """Unpack exactly `size` bytes, and never more, whatever the stream holds."""
    stream = zlib.decompressobj()
    content = stream.decompress(data, size + 1)
    if len(content) != size or not stream.eof:
        raise ValueError("a stream of the wrong length")
    return np.frombuffer(content, np.uint8)
