"""What the Matrix page opens on."""

from svdlab.samples import Sample, textbook

FULL_RANK = Sample(
    "2 × 2 of full rank", "A matrix whose singular values are √45 and √5.", "full_rank_2x2.csv", "3,0\n4,5\n".encode
)

MATRICES = (
    textbook.RATINGS_11X11,
    textbook.DIGIT,
    FULL_RANK,
    textbook.TWO_BY_TWO,
    textbook.BLOCKS,
    textbook.SIMILARITY,
    textbook.RATINGS_7X5,
    textbook.TERMS_5X4,
    textbook.TERMS_18X9,
)
