"""Method 1 of .svdz: the quantised factors of a rank-k picture."""

import struct
import zlib

import numpy as np

from svdlab.core import Svd
from svdlab.core.arrays import Array
from svdlab.core.compress import Layers
from svdlab.formats.svdz.streams import inflate
from svdlab.progress import Progress, stage
from svdlab.stopping import stoppable

# The number of matrices, and their rank.
HEADER = struct.Struct("<BI")

# Quantising adds this share to the truncation's MSE, which costs 0.1 dB; at full rank, too little to move a pixel.
ADDED_SHARE = 0.025
LEAST_ADDED_MSE = 0.01


@stoppable(lambda layers, mse: sum(part.u.size + part.vt.size for part in layers.factors) > 20_000_000)
def encode(layers: Layers, mse: float) -> bytes:
    """Round σu and σv to one step, so that each number adds the same error, and pack them."""
    count, rank = len(layers.factors), layers.rank
    rows, columns = len(layers.factors[0].u), layers.factors[0].vt.shape[1]
    step = np.sqrt(12 * max(ADDED_SHARE * mse, LEAST_ADDED_MSE) * rows * columns / (rank * (rows + columns)))
    values = np.concatenate([part.s for part in layers.factors])
    vectors = np.vstack([np.hstack([part.u.T, part.vt]) for part in layers.factors])
    whole = np.rint(vectors * (values / step).astype(np.float32)[:, None]).astype(np.int32)
    weights = np.where(whole.any(axis=1), step**2 / np.maximum(values, step / 2), 0).astype("<f4")
    # Strong layers are smooth, and their differences smaller than they are.
    differences = np.diff(whole, prepend=np.int32(0))
    smooth = np.abs(differences).sum(axis=1) < np.abs(whole).sum(axis=1)
    whole[smooth] = differences[smooth]
    planes = ((whole << 1) ^ (whole >> 31)).astype("<u4").view(np.uint8).reshape(-1, 4).T
    # What is left has no repeats to find, and run lengths alone are several times as fast.
    stream = zlib.compressobj(strategy=zlib.Z_RLE)
    content = weights.tobytes() + smooth.tobytes() + planes.tobytes()
    return HEADER.pack(count, rank) + stream.compress(content) + stream.flush()


def decode(payload: memoryview, shape: tuple[int, int, int], progress: Progress) -> Array:
    count, rank = HEADER.unpack_from(payload)
    rows, width, channels = shape
    columns, layers = width * channels // count, count * rank
    if count not in (1, channels) or not 0 < rank <= min(rows, columns):
        raise ValueError("no such factors")
    content = inflate(payload[HEADER.size :], layers * (5 + 4 * (rows + columns)))
    weights, smooth = content[: 4 * layers].view("<f4"), content[4 * layers : 5 * layers] > 0
    folded = content[5 * layers :].reshape(4, -1).T.copy().view("<i4").reshape(layers, -1)
    whole = (folded >> 1) ^ -(folded & 1)
    whole[smooth] = np.cumsum(whole[smooth], axis=1)
    progress(1, 2)
    parts = zip(np.split(whole.astype(np.float32), count), np.split(weights, count), strict=True)
    factors = tuple(Svd(part[:, :rows].T, weight, part[:, rows:]) for part, weight in parts)
    return Layers(factors, channels).pixels(progress=stage(progress, 0.5, 1))
