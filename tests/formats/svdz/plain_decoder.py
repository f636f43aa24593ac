"""A slow decoder that follows docs/svdz.md and uses nothing of svdlab or constriction: it keeps that page true."""

import io
import struct
import zlib
from collections import defaultdict
from itertools import product
from math import ceil, cos, pi, sin

import numpy as np
from scipy.fft import dct, dctn, idctn

BASE = [0, 1, 2, 3, 4, 6, 8, 12, 16, 24] + [2**n for n in range(5, 24)]
BOUNDS = [1, 2] + [factor * 2**j for j in range(14) for factor in (3, 4)]
LIKELIEST = [max(t for t in range(28) if BASE[t] <= lowest // 256) for lowest in [0, *BOUNDS]]
PRIOR = np.array([[max(128 // 2 ** abs(t - likeliest), 1) for t in range(28)] for likeliest in LIKELIEST])


def decode(data):
    """The pixels, with the transparency as a last channel if there is any."""
    magic, version, method, c, h, w, a = struct.unpack_from("<4sBBBIII", data)
    assert (magic, version, zlib.crc32(data[:-4])) == (b"SVDZ", 1, int.from_bytes(data[-4:], "little"))
    pixels = {1: rank_k, 2: patches}[method](io.BytesIO(data[19 + a : -4]), h, w, c).round().clip(0, 255)
    if not a:
        return pixels
    return np.dstack([pixels, np.reshape(list(zlib.decompress(data[19 : 19 + a])), (h, w)).cumsum(axis=1) % 256])


def rank_k(payload, h, w, c):
    p, k = struct.unpack("<BI", payload.read(5))
    content, layers, n = zlib.decompress(payload.read()), p * k, w * c // p
    numbers = 256 ** np.arange(4) @ np.reshape(list(content[5 * layers :]), (4, -1))
    integers = np.where(numbers % 2, -(numbers + 1) // 2, numbers // 2).reshape(layers, h + n)
    matrices = np.zeros((p, h, n))
    for layer, weight in enumerate(struct.unpack_from(f"<{layers}f", content)):
        row = integers[layer].cumsum() if content[4 * layers + layer] else integers[layer]
        matrices[layer // k] += weight * np.outer(row[:h], row[h:])
    return np.dstack(np.hsplit(np.hstack(matrices), c))


def patches(payload, h, w, c):
    high, wide = (8 * ceil(side / (8 * ceil(side / max(1024, 2**20 // other)))) for side, other in [(h, w), (w, h)])
    pixels = np.zeros((h, w, c))
    for top, left in product(range(0, h, high), range(0, w, wide)):
        tile = pixels[top : top + high, left : left + wide]
        length, index, lapped = struct.unpack("<IHB", payload.read(7))
        smoothings, stream = payload.read(c), Stream(payload.read(length))
        step, models = 2 ** (index / 2048) / 16, defaultdict(Model)
        colours = read_basis(stream, c) @ dct(np.eye(c), axis=0, norm="ortho")
        for number, smoothing in enumerate(smoothings):
            plane = read_plane(stream, models, number == 0, tile.shape[:2], step, lapped)
            tile += (plane - smoothing / 16 * small_parts(plane, step))[..., None] * colours[number]
    assert not payload.read()
    return pixels + 128


class Stream:
    def __init__(self, data):
        self.data, self.range = io.BytesIO(data), 2**64 - 1
        self.offset = self.word() * 2**32 + self.word()

    def word(self):
        return int.from_bytes(self.data.read(4), "little")

    def point(self):
        return self.offset // (self.range // 2**24)

    def consume(self, left, frequency):
        scale = self.range // 2**24
        self.offset, self.range = self.offset - scale * left, scale * frequency
        if self.range < 2**32:
            self.offset, self.range = self.offset * 2**32 + self.word(), self.range * 2**32

    def bits(self, n):
        symbol = self.point() >> (24 - n)
        self.consume(symbol << (24 - n), 1 << (24 - n))
        return symbol

    def symbol(self, frequencies):
        symbol, left, point = 0, 0, self.point()
        while left + frequencies[symbol] <= point:
            symbol, left = symbol + 1, left + frequencies[symbol]
        self.consume(left, frequencies[symbol])
        return symbol


class Model:
    def __init__(self):
        self.count, self.seen = np.zeros((31, 28), np.int64), 0

    def read(self, stream, contexts, n):
        tokens = []
        while run := contexts[len(tokens) :][: max(self.seen, 16)]:
            k = (self.count + PRIOR)[:, :n]
            others = (1 + k * (2**24 - n) // k.sum(axis=1)[:, None])[:, 1:].tolist()
            self.count = self.count * 2**16 // np.maximum(self.count.sum(axis=1), 2**16)[:, None]
            for context in run:
                tokens.append(stream.symbol([2**24 - sum(others[context]), *others[context]]))
                self.count[context, tokens[-1]] += 64
            self.seen += len(run)
        return tokens


def read_basis(stream, size):
    basis = np.eye(size)
    for _ in range(stream.bits(10)):
        rows, theta = [stream.bits(6), stream.bits(6)], (stream.bits(7) / 128 - 0.5) * pi / 2
        basis[rows] = np.array([[cos(theta), sin(theta)], [-sin(theta), cos(theta)]]) @ basis[rows]
    return basis


def read_plane(stream, models, is_first, shape, step, lapped):
    shapes = [shape]
    while max(shapes[-1]) > 8:
        shapes.append(tuple(ceil(side / 8) for side in shapes[-1]))
    basis = read_basis(stream, min(shape[0], 8) * min(shape[1], 8))
    samples = (stream.bits(12) * 4096 + stream.bits(12) - 2**23) / 16
    for level, (h, w) in reversed(list(enumerate(shapes))):
        q = np.zeros((min(h, 8), min(w, 8), ceil(h / 8), ceil(w / 8)), np.int64)
        memory = {0: q[0, 0]}
        for d, top in enumerate([stream.bits(5) for _ in range(stream.bits(4))], 1):
            memory = read_diagonal(stream, models[is_first, level == 0, d == 1], q, d, top, memory)
        x = q * step if level else (basis.T @ q.reshape(len(basis), -1) * step).reshape(q.shape)
        x[0, 0] = samples
        samples = idctn(x, axes=(0, 1), norm="ortho").transpose(2, 0, 3, 1).reshape(q.shape[0] * q.shape[2], -1)
        for view in (samples, samples.T) if lapped else ():
            for border in range(8, len(view), 8):
                view[border - 4 : border + 4] = UNLAP @ view[border - 4 : border + 4]
        samples = samples[:h, :w]
    return samples


def read_diagonal(stream, model, q, d, top, memory):
    def around(array):
        padded = np.pad(array, 1)
        return padded[:-2, 1:-1] + padded[2:, 1:-1] + padded[1:-1, :-2] + padded[1:-1, 2:]

    def magnitudes(u):
        return np.minimum(abs(q[u, d - u]), 255)

    us = [u for u in range(q.shape[0]) if 0 <= d - u < q.shape[1]]
    inherited = {u: (memory[max(u - 1, min(memory))] + memory[min(u, max(memory))]) // 2 for u in us}
    expected = {u: (8 * inherited[u] + around(inherited[u])) // 16 for u in us}
    for half in 0, 1:
        if half:
            expected = {u: 5 * expected[u] // 8 + 32 * around(magnitudes(u)) for u in us}
        places = [(u, r, s) for u in us for r, s in np.ndindex(q.shape[2:]) if (r + s) % 2 == half]
        contexts = [sum(bound <= e for bound in BOUNDS) for u, r, s in places for e in [int(expected[u][r, s])]]
        for (u, r, s), t in zip(places, model.read(stream, contexts, top + 1), strict=True):
            if t:
                x = stream.bits((BASE[t + 1] - BASE[t]).bit_length())
                q[u, d - u, r, s] = (BASE[t] + x // 2) * (-1) ** x
    return {u: 192 * magnitudes(u) + inherited[u] // 4 for u in us}


def small_parts(plane, step):
    (h, w), total = plane.shape, 0
    for r, s in (2, 6), (4, 4), (6, 2):
        padded = np.pad(plane, [(8 - r, 8 + (r - h) % 8), (8 - s, 8 + (s - w) % 8)], "edge")
        x = dctn(padded.reshape(len(padded) // 8, 8, -1, 8), axes=(1, 3), norm="ortho")
        x /= 1 + (3 * x / step) ** 4
        x[:, 0, :, 0] = 0
        total += idctn(x, axes=(1, 3), norm="ortho").reshape(padded.shape)[8 - r :, 8 - s :][:h, :w]
    return total / 3


def pre_filter():
    i, j, zero = np.eye(4), np.eye(4)[::-1], np.zeros((4, 4))
    z = j @ dct(i, 2, axis=0, norm="ortho").T @ np.diag([1.35, 1, 1, 1]) @ dct(i, 4, axis=0, norm="ortho") @ j
    butterfly = np.block([[i, j], [j, -i]])
    return butterfly @ np.block([[i, zero], [zero, z]]) @ butterfly / 2


UNLAP = np.linalg.inv(pre_filter())
