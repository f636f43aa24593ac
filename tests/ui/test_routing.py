import gzip
import io

import numpy as np
import pytest
from PIL import Image

import svdlab
from svdlab.errors import InputError
from svdlab.formats.source import Source
from svdlab.ui.routing import suitable_pages
from tests.authoring import docx, pdf, zipped


def picture(kind, frames=1):
    first, *rest = (Image.new("RGB", (8, 8), (40 * number, 0, 0)) for number in range(frames))
    first.save(file := io.BytesIO(), kind, **({"save_all": True, "append_images": rest} if rest else {}))
    return file.getvalue()


def array():
    np.save(file := io.BytesIO(), np.eye(3))
    return file.getvalue()


TABLE = b"height,weight\n1.5,60\n1.8,75\n1.7,64\n"
FILES = {
    "letter.eml": (b"Subject: Figures\nTo: a@example.com\n\n1,2\n3,4\n5,6\n", "search"),
    "a.png": (picture("PNG"), "compress"),
    "picture without an ending": (picture("JPEG"), "compress"),
    "a.gif": (picture("GIF", 3), "background"),
    "frames.zip": (zipped({"1.png": picture("PNG"), "2.png": picture("PNG")}), "background"),
    "a.pdf": (pdf("words"), "search"),
    "a.docx": (docx("words"), "search"),
    "notes.zip": (zipped({"a.txt": "one", "b.md": "two"}), "search"),
    "prose.csv": (b"id,text\n1," + b"many words " * 9 + b"\n2," + b"other words " * 9, "search"),
    "a.csv": (TABLE, "pca"),
    "a.csv.gz": (gzip.compress(TABLE), "pca"),
    "ratings.csv": (b"userId,movieId,rating\n1,2,3\n2,3,4\n", "recommender"),
    "typed.txt": (b"[3 0; 4 5]", "matrix"),
    "a.npy": (array(), "matrix"),
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_goes_to_the_page_that_suits_it(name):
    content, page = FILES[name]
    assert suitable_pages((Source(name, content),))[0] == page


def test_a_saved_file_goes_to_the_page_that_saved_it(tmp_path):
    svdlab.SearchIndex.build(["tides and moons", "rivers"]).save(tmp_path / "a.npz")
    assert suitable_pages((Source("a.npz", (tmp_path / "a.npz").read_bytes()),)) == ["search"]


def test_a_file_for_no_page_is_called_what_it_is():
    with pytest.raises(InputError, match="7"):
        suitable_pages((Source("a.7z", b"7z\xbc\xaf\x27\x1c" + bytes(50)),))
