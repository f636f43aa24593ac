"""Text, folders, zips and saved files."""

import io
import zipfile

import numpy as np
import pytest

from svdlab.errors import InputError, LimitError
from svdlab.formats.bundles import sources_at, unzipped
from svdlab.formats.limits import Limits
from svdlab.formats.saved import SavedFormat, is_saved_file
from svdlab.formats.source import Source
from svdlab.formats.text import read_text

NAMES = ["a/frame10.png", "a/frame2.png", "__MACOSX/a/._frame2.png", ".DS_Store"]
MODEL = SavedFormat("model", 1)


def zipped(names, content=b"x"):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in names:
            archive.writestr(name, content)
    return Source("all.zip", buffer.getvalue())


def opened(content):
    with MODEL.unpacked(Source("m.npz", content), Limits()) as (details, arrays):
        return details, arrays["weights"].tolist()


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Größe;Länge", "cp1252"),
        ("患者出现发热和咳嗽的症状", "gbk"),
        ("café", "utf-16"),
        ("café", "utf-8-sig"),
        ("", "utf-8"),
    ],
)
def test_text_in_the_usual_encodings(text, encoding):
    assert read_text(Source("t", text.encode(encoding))) == text


def test_folders_and_zips_come_in_natural_order_without_litter(tmp_path):
    zipfile.ZipFile(zipped(NAMES).open()).extractall(tmp_path)
    for files in sources_at(tmp_path), unzipped([zipped(NAMES)], Limits()):
        assert [(file.name, file.read()) for file in files] == [("a/frame2.png", b"x"), ("a/frame10.png", b"x")]


@pytest.mark.parametrize(("limit", "amount"), [("unpacked_bytes", 2000), ("files", 2)])
def test_a_zip_just_within_and_just_past_a_limit(limit, amount):
    assert len(unzipped([zipped("ab", bytes(1000))], Limits(**{limit: amount}))) == 2
    with pytest.raises(LimitError, match=f"SVDLAB_MAX_{limit.upper()}"):
        unzipped([zipped("ab", bytes(1000))], Limits(**{limit: amount - 1}))


def test_names_from_chinese_windows_are_read():
    name = "会议记录/发热和咳嗽.txt".encode("gbk")
    content = zipped(["x" * len(name)]).read().replace(b"x" * len(name), name)
    assert unzipped([Source("all.zip", content)], Limits())[0].name == "会议记录/发热和咳嗽.txt"


def test_a_saved_file_opens_whole():
    content = MODEL.pack({"names": ["007", "发热"]}, {"weights": np.arange(3)})
    assert is_saved_file(Source("m.npz", content))
    assert opened(content) == ({"names": ["007", "发热"]}, [0, 1, 2])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (SavedFormat("model", 2).pack({}, {}), "newer"),
        (SavedFormat("index", 1).pack({}, {}), "saved index"),
        (MODEL.pack({}, {}), "damaged"),
        (MODEL.pack({}, {"weights": np.arange(3)})[:-40], "damaged"),
    ],
)
def test_a_saved_file_that_cannot_open_says_why(content, cause):
    with pytest.raises(InputError, match=cause):
        opened(content)


def test_sources_are_equal_by_content():
    content = bytearray(2_000_000)
    before, content[1_234_567] = Source("a", bytes(content)), 1
    assert before != Source("a", bytes(content))
    assert before == Source("a", bytes(2_000_000))


def test_no_flipped_bit_changes_what_a_saved_file_holds():
    weights = np.arange(3000)  # longer than what the zip reader takes at once
    content = MODEL.pack({}, {"weights": weights})
    header = content.index(b"NUMPY", content.index(b"weights"))
    for position in range(header, header + 80):
        for bit in 1, 2, 16:
            with pytest.raises(InputError, match="damaged"):
                opened(content[:position] + bytes([content[position] ^ bit]) + content[position + 1 :])
