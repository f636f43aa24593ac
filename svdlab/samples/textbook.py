"""Small matrices from teaching texts, whose answers are in print.

The ratings, the blocks and the digit are from P. Harrington, Machine Learning in Action, chapter 14. The 5 × 4 terms
are after T. Feeman, Applied Linear Algebra and Matrix Methods, and the 18 × 9 terms from Li Huayun, Frobenius Norm
and Matrix Decomposition (2008).
"""

from svdlab.samples import Sample

HARRINGTON = "From Harrington's Machine Learning in Action, chapter 14."


def _digit_rows(title: str, about: str, file_name: str, rows: str) -> Sample:
    """A matrix of single digits, written as one word a row."""
    return Sample(title, about, file_name, lambda: "".join(",".join(row) + "\n" for row in rows.split()).encode())


TWO_BY_TWO = _digit_rows("2 × 2 of rank 1", HARRINGTON, "rank_one_2x2.csv", "11 77")
BLOCKS = _digit_rows("Blocks, 7 × 5", HARRINGTON, "blocks_7x5.csv", "11100 22200 11100 55500 11000 00033 00011")
SIMILARITY = _digit_rows(
    "Similar items, 7 × 5", HARRINGTON, "similarity_7x5.csv", "11100 22200 11100 55500 11022 00033 00011"
)
RATINGS_7X5 = _digit_rows(
    "Ratings, 7 × 5",
    f"Rows are diners and columns are dishes; 0 is not rated. {HARRINGTON}",
    "ratings_7x5.csv",
    "44022 40033 40011 11120 22200 55500 11100",
)
RATINGS_11X11 = _digit_rows(
    "Ratings, 11 × 11",
    f"Rows are diners and columns are dishes; 0 is not rated. {HARRINGTON}",
    "ratings_11x11.csv",
    "20044000000 00000000005 00000001040 33403002200 55500000000 00000050050 "
    "40400000005 00000400004 00000050050 00030000450 11211210450",
)
TERMS_5X4 = _digit_rows(
    "Terms, 5 × 4",
    "Five terms in four documents, after Feeman's Applied Linear Algebra and Matrix Methods.",
    "terms_5x4.csv",
    "1100 0110 0011 1001 1010",
)

_TERMS_18X9 = """\
term,d1,d2,d3,d4,d5,d6,d7,d8,d9
呼吸道感染,3,0,0,2,0,0,1,2,0
发热,2,2,2,0,0,0,0,0,0
高烧,2,3,2,1,0,0,0,0,0
感冒,1,2,1,0,0,0,2,0,0
感染,2,1,2,0,0,0,0,0,0
SARS,0,0,3,0,0,0,0,0,0
流感,1,0,1,1,0,0,0,0,0
中药,0,0,0,3,0,0,0,0,0
咳嗽,1,0,1,3,0,0,0,2,0
气管,0,0,0,2,0,0,0,0,0
落枕,0,0,0,0,3,0,0,0,0
颈椎,0,0,0,0,4,0,0,0,1
当归,0,0,0,0,0,4,0,0,0
活血,0,0,0,0,0,3,0,0,0
造血,0,0,0,0,0,2,0,0,0
代谢,0,0,0,0,0,0,2,0,0
解渴,0,0,0,0,0,0,2,0,0
神经中枢,0,0,0,0,0,0,0,0,1
"""
TERMS_18X9 = Sample(
    "Chinese terms, 18 × 9",
    "Medical terms in nine documents, from Li Huayun's Frobenius Norm and Matrix Decomposition (2008).",
    "terms_18x9.csv",
    _TERMS_18X9.encode,
)

_DIGIT = """\
00000000000000110000000000000000
00000000000011111100000000000000
00000000000111111110000000000000
00000000001111111111000000000000
00000000111111111111100000000000
00000001111111111111110000000000
00000000111111111111111000000000
00000000111111100001111100000000
00000001111111000001111100000000
00000011111100000000111100000000
00000011111100000000111110000000
00000011111100000000011110000000
00000011111100000000011110000000
00000001111110000000001111000000
00000011111110000000001111000000
00000011111100000000001111000000
00000001111100000000001111000000
00000011111100000000001111000000
00000001111100000000001111000000
00000001111100000000011111000000
00000000111110000000001111100000
00000000111110000000001111100000
00000000111110000000001111100000
00000000111110000000011111000000
00000000111110000000111111000000
00000000111111000001111110000000
00000000011111111111111110000000
00000000001111111111111110000000
00000000001111111111111110000000
00000000000111111111111000000000
00000000000011111111110000000000
00000000000000111111000000000000
"""
DIGIT = Sample("Handwritten digit, 32 × 32", f"A bitmap of a zero. {HARRINGTON}", "digit.txt", _DIGIT.encode)
