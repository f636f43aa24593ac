"""What matching words needs to know of the world's scripts."""

# Thai, Lao, Myanmar, Khmer, kana, Hangul and Chinese characters, whose words are not set apart by spaces alone.
UNSPACED = (
    "\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ecd\u1000-\u103f\u1780-\u17d3\u3005-\u3007\u3041-\u30fa\u30fc-\u30ff"
    "\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7a3\uf900-\ufaff\U00020000-\U000323af"
)

# Letters that people type without their stroke or ligature, and that Unicode does not decompose.
PLAIN_LETTERS = {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "ß": "ss"}
