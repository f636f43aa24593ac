"""Range coding of integers, with probabilities that adapt. One description serves both directions:
an encoder's methods take the values to write and return them, and a decoder's take stand-ins and return what it read.
"""

from functools import cache
from typing import Any, Protocol

import numpy as np

from svdlab.core.arrays import Array
from svdlab.core.codec.contexts import BOUNDS, CONTEXTS
from svdlab.errors import InputError

# A magnitude is a token, and the bits that say how far it lies above the token's base.
BASES = np.array([0, 1, 2, 3, 4, 6, 8, 12, 16, 24, *(1 << bits for bits in range(5, 24))], np.int32)
SPANS = np.diff(BASES)
TOKENS = len(SPANS)

WHOLE = 1 << 24  # the range coder's unit of probability
COUNT = 64  # what one occurrence adds to a token's count
MEMORY = 1 << 16  # a context's counts are scaled back to this sum
SHORTEST_RUN = 16

_SMALL_TOKENS = (np.searchsorted(BASES, np.arange(65), "right") - 1).astype(np.int32)


@cache
def _library() -> tuple[Any, Any, Any]:
    """Load constriction's coders and its two models on first use, since it has no build for Linux on Arm."""
    try:
        from constriction import stream
    except ImportError as error:
        raise InputError(
            "The patch codec needs the library constriction, which is not available for this processor: "
            "use rank k or another format here, or open the .svdz on an x86-64 machine or a Mac."
        ) from error
    return stream.queue, stream.model.Categorical(perfect=False), stream.model.Uniform()


class Coder(Protocol):
    def uniform(self, values: Array, sizes: Array) -> Array: ...

    def weighted(self, tokens: Array, weights: Array) -> Array: ...


class Encoder:
    def __init__(self) -> None:
        coders, self._categorical, self._uniform = _library()
        self._stream = coders.RangeEncoder()

    def uniform(self, values: Array, sizes: Array) -> Array:
        self._stream.encode(values, self._uniform, sizes)
        return values

    def weighted(self, tokens: Array, weights: Array) -> Array:
        self._stream.encode(tokens, self._categorical, weights)
        return tokens

    def finish(self) -> bytes:
        return bytes(self._stream.get_compressed().astype("<u4").tobytes())


class Decoder:
    def __init__(self, data: memoryview) -> None:
        coders, self._categorical, self._uniform = _library()
        self._stream = coders.RangeDecoder(np.frombuffer(data, "<u4").astype(np.uint32))

    def uniform(self, values: Array, sizes: Array) -> Array:
        return np.asarray(self._stream.decode(self._uniform, sizes))

    def weighted(self, tokens: Array, weights: Array) -> Array:
        return np.asarray(self._stream.decode(self._categorical, weights))


def number(coder: Coder, value: int, bits: int) -> int:
    return int(coder.uniform(np.array([value], np.int32), np.array([1 << bits], np.int32))[0])


def tokens_of(magnitudes: Array) -> Array:
    tokens: Array = _SMALL_TOKENS.take(magnitudes, mode="clip")
    large = np.flatnonzero(magnitudes >= len(_SMALL_TOKENS))
    tokens[large] = np.searchsorted(BASES, magnitudes[large], "right") - 1
    return tokens


class ProbabilityModel:
    """How often each token has come in each context."""

    def __init__(self) -> None:
        likeliest = tokens_of(np.append(0, BOUNDS) >> 8)
        self._prior = np.maximum(2 * COUNT >> np.abs(np.arange(TOKENS) - likeliest[:, None]), 1)
        self._counts, self._seen = np.zeros((CONTEXTS, TOKENS), np.int64), 0

    def code(self, coder: Coder, top: int, values: Array, contexts: Array) -> Array:
        """Signed values whose tokens are at most `top`. Runs start short, while there is most to learn."""
        magnitudes = np.abs(values)
        tokens, start = tokens_of(magnitudes), 0
        while start < len(values):
            run = slice(start, start := start + max(self._seen, SHORTEST_RUN))
            tokens[run] = coder.weighted(tokens[run], self._weights(top + 1).take(contexts[run], axis=0))
            self._learn(tokens[run], contexts[run])
        places = np.flatnonzero(tokens != 0)
        bases = BASES[tokens[places]]
        rest = coder.uniform(2 * (magnitudes[places] - bases) + (values[places] < 0), 2 * SPANS[tokens[places]])
        tokens[places] = (bases + (rest >> 1)) * (1 - 2 * (rest & 1))
        return tokens

    def _weights(self, size: int) -> Array:
        """Whole numbers that sum to 2²⁴ − size, which constriction takes as they are, each plus one."""
        counts = self._counts[:, :size] + self._prior[:, :size]
        weights: Array = counts * (WHOLE - size) // counts.sum(axis=1, keepdims=True)
        weights[:, 0] += WHOLE - size - weights.sum(axis=1)
        return weights.astype(np.float32)

    def _learn(self, tokens: Array, contexts: Array) -> None:
        seen = np.bincount(contexts * np.int32(TOKENS) + tokens, minlength=CONTEXTS * TOKENS)
        kept = self._counts * MEMORY // np.maximum(self._counts.sum(axis=1, keepdims=True), MEMORY)
        self._counts = kept + COUNT * seen.reshape(CONTEXTS, TOKENS)
        self._seen += len(tokens)
