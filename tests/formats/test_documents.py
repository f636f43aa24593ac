from concurrent.futures import ThreadPoolExecutor
from email.message import EmailMessage

import pytest

from svdlab.errors import InputError, LimitError
from svdlab.formats.documents.loading import DocumentOptions, read_documents
from svdlab.formats.documents.pdf import page_picture
from svdlab.formats.documents.records import TextColumns
from svdlab.formats.documents.trec import read_judgements
from svdlab.formats.limits import Limits
from svdlab.formats.source import Source
from svdlab.formats.tables import TableOptions
from svdlab.jobs.search.evaluation import read_queries
from svdlab.progress import silent
from tests.authoring import WORD, docx, paged_pdf, pdf, zipped


def read(files, limits=None, **reading):
    sources = [Source(name, data.encode() if isinstance(data, str) else data) for name, data in files.items()]
    return read_documents(sources, DocumentOptions(**reading), limits or Limits(), silent)


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.pdf", pdf("the \\001rst turbo-", "charger"), "the first turbocharger"),
        ("a.pdf", pdf("well known, well-", "known"), "well known, well-known"),
        ("a.docx", docx("Tom & Jerry", "in a cell", "a link"), "Tom & Jerry a link in a cell"),
        ("a.html", "<title>T</title><style>x</style><p><b>H</b>i&amp;<br>you</p><td>a<li>b", "T Hi& you a b"),
        ("a.htm", '<meta charset="windows-1251"><p>Привет'.encode("cp1251"), "Привет"),
        ("a.htm", '<meta charset="gb2312"><p>朱镕基'.encode("gbk"), "朱镕基"),
        ("a.htm", '<meta charset="iso-8859-1"><p>cœur'.encode("cp1252"), "cœur"),
        ("a.htm", '<meta charset="gb2312"><p>咳嗽和发热', "咳嗽和发热"),
        ("a.htm", "<p>患者出现发热和咳嗽的症状".encode("gbk"), "患者出现发热和咳嗽的症状"),
        ("a.md", "[text](https://example.org/x)".encode("utf-16"), "text"),
        ("a.md", '[text](https://example.org/x "Tip")', "text"),
        ("a.md", "Add a <script> tag.\n\nThen <style>p {}</style>wait.", "Add a <script> tag. Then wait."),
        ("a.xhtml", '<head><title/><script src="a.js"/></head><p><ruby>漢<rt>かん</rt></ruby>字', "漢字"),
        ("a.pdf", pdf("after COVID-", "19 came"), "after COVID-19 came"),
        ("README", "plain", "plain"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_gives_what_a_reader_sees(name, content, expected):
    found = read({name: content})
    assert (found.ids, " ".join(found.texts[0].split()).replace("ﬁ", "fi")) == ([name], expected)


@pytest.mark.parametrize("text", ["שלום", "مكتبة", "المكتبة العامة مفتوحة", "ספר טוב מאוד"])
def test_right_to_left_words_in_a_pdf_come_in_reading_order(text):
    letters = sorted(set(text) - {" "})
    drawn = "".join(" " if letter == " " else f"\\{letters.index(letter) + 1:03o}" for letter in reversed(text))
    file = paged_pdf([[drawn]], glyphs=[f"uni{ord(letter):04X}" for letter in letters])
    assert read({"a.pdf": file}).texts[0].split() == text.split()


def test_a_word_that_a_page_cuts_is_mended_and_the_pages_still_count():
    text = read({"a.pdf": paged_pdf([["a turbo-"], ["charger roars"], [], ["end"]])}).texts[0]
    assert [page.split() for page in text.split("\f")] == [["a", "turbocharger"], ["roars"], [], ["end"]]


@pytest.mark.parametrize(("turned", "corner"), [(0, (50 / 600, 41 / 800)), (90, (750 / 800, 50 / 600))])
def test_a_box_lies_on_its_word_however_the_page_is_turned(turned, corner):
    file = Source("a.pdf", paged_pdf([["other"], ["Hello there"]], turned=turned))
    ((box,),) = page_picture(file, 2, lambda text: [(text.index("Hello"), 5)]).boxes
    assert box[:2] == pytest.approx(corner, abs=0.005)


def test_pdfs_may_be_read_by_many_visitors_at_once():
    with ThreadPoolExecutor(8) as pool:
        texts = pool.map(lambda number: read({"a.pdf": pdf(f"page {number}")}).texts[0], range(100))
    assert list(texts) == [f"page {number}" for number in range(100)]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("locked.pdf", pdf("secret", locked=True), "password"),
        ("cut.pdf", b"%PDF-1.4 cut", "cut short"),
        ("cut.docx", docx("a")[:100], "cut short"),
        ("cut.zip", zipped({"a.txt": "a"})[:20], "cut short"),
        ("old.doc", b"\xd0\xcf\x11\xe0 old", "save it as DOCX"),
        ("photo.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "is a PNG picture"),
        ("bad.jsonl", '{"text": "a"}\n{"text": ', "line 2"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_is_named_and_skipped(name, content, cause):
    found = read({name: content, "good.txt": "words"})
    assert found.ids == ["good.txt"]
    assert name in found.notes[0] and cause in found.notes[0]
    with pytest.raises(InputError, match=cause):
        read({name: content})


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", '{"_id": "007", "title": "T", "text": "x y", "url": "u"}\r\n\r\n{"_id": 7, "text": "z w"}'),
        ("a.json", '[\n {"id": "007", "words": ["T", "x y"], "stars": 5},\n {"id": 7, "words": "z w"}]'),
        ("a.csv", "Title;ID;Text;Author\nT;007;x y;me\n;7;z w;you\n"),
        ("a.csv", 'number,review,stars\n007,"T\nx y",5\n7,z w,4\n'),
        ("a.tsv", "007\tT x y\n7\tz w\n"),
    ],
)
def test_rows_are_documents_with_their_ids_as_written(name, content):
    found = read({name: content})
    assert (found.ids, [text.split() for text in found.texts]) == (["007", "7"], [["T", "x", "y"], ["z", "w"]])


def test_columns_may_be_named():
    table = {"a.csv": "who,said,text\nann,hello there,x\nbob,good day,y\n"}
    found = read(table, columns=TextColumns("who", ("said",)))
    assert (found.ids, found.texts) == (["ann", "bob"], ["hello there", "good day"])
    with pytest.raises(InputError, match="no column “when”"):
        read(table, columns=TextColumns("when"))


def test_repeated_ids_are_told_apart():
    found = read({"a.zip": zipped({"x": "1", "x (2)": "2"}), "b.zip": zipped({"x": "3"})})
    assert (found.ids, found.texts) == (["x", "x (2)", "x (3)"], ["1", "2", "3"])


def test_a_chinese_character_counts_as_three():
    with pytest.raises(LimitError, match="has 6 bytes of text"):
        read({"a.txt": "咳嗽"}, Limits(text_bytes=5))


@pytest.mark.parametrize("limit", ["unpacked_bytes", "files", "documents", "text_bytes"])
def test_limits_hold_for_all_files_together(limit):
    files = {"a.zip": zipped({"a.txt": "a", "b.txt": "b"}), "b.zip": zipped({"c.txt": "c"})}
    assert len(read(files, Limits(**{limit: 3})).ids) == 3
    with pytest.raises(LimitError, match=limit.upper()):
        read(files, Limits(**{limit: 2}))


@pytest.mark.parametrize(
    "content", ["1 0 007 2\n1 0 7 0\n", "query-id\tcorpus-id\tscore\n1\t007\t2\n1\t7\t0\n", "1,007,2\n1,7,0\n"]
)
def test_judgements(content):
    assert read_judgements(Source("qrels.txt", content.encode()), Limits()) == {"1": {"007": 2, "7": 0}}


def test_prose_beside_the_text_is_indexed_and_the_rest_is_named():
    found = read({"news.csv": "title,description,content,url\nTides,the moon,,http://a\nRain,clouds,wet,http://b\n"})
    assert found.texts == ["Tides\nthe moon", "Rain\nwet\nclouds"]
    assert "Left out (not searched): “url”" in found.notes[0]


def test_an_answer_is_searched_but_is_no_part_of_its_query():
    rows = b"id,question,answer\nq1,why tides,the moon\nq2,why rain,the clouds\n"
    assert read({"faq.csv": rows}).texts[0] == "why tides\nthe moon"
    assert read_queries(Source("faq.csv", rows)).texts == ["why tides", "why rain"]


def test_a_list_within_a_json_object():
    found = read({"a.json": '{"source": "api", "data": [{"id": 7, "text": "tea"}, {"id": 8, "text": "jam"}]}'})
    assert (found.ids, found.texts) == (["7", "8"], ["tea", "jam"])


def test_a_first_text_is_not_lost_as_a_header():
    texts = ["The moon pulls the water", "Clouds turn into rain", "Bread rises"]
    assert read({"a.csv": "\n".join(texts)}).texts == texts
    assert read({"a.csv": "\n".join(texts)}, table=TableOptions(header=True)).texts == texts[1:]
    assert read({"a.csv": "\n".join(["What did you learn today?", *texts])}).texts == texts


def test_each_file_in_a_zip_has_its_own_encoding():
    texts = {
        "big5": "病人出現發燒和咳嗽的症狀",
        "cp932": "患者には熱と咳の症状があります",
        "cp1251": "У больного жар и кашель",
    }
    found = read({"a.zip": zipped({f"{code}.txt": text.encode(code) for code, text in texts.items()})})
    assert sorted(found.texts) == sorted(texts.values())


def test_markdown_gives_its_words_alone():
    text = "# Tides\n\n**High** water ![chart](data:image/png;base64,iVBORw0KGgo=) <span class='x'>twice</span>"
    words = read({"a.md": text}).texts[0].split()
    assert [word for word in words if word != "chart"] == ["Tides", "High", "water", "twice"]


def test_a_json_map_gives_its_ids():
    found = read({"a.json": '{"d7": "high water", "d9": "low tide"}'})
    assert (found.ids, list(found.texts)) == (["d7", "d9"], ["high water", "low tide"])


def test_a_docx_of_one_part_gives_formulas_and_moved_text_once():
    moved = "<w:moveFrom><w:r><w:t>tide</w:t></w:r></w:moveFrom><w:moveTo><w:r><w:t>tide </w:t></w:r></w:moveTo>"
    formula = '<m:oMath xmlns:m="math"><m:r><m:t>sigma</m:t></m:r></m:oMath>'
    document = f'<w:document xmlns:w="{WORD}"><w:body><w:p>{moved}{formula}</w:p></w:body></w:document>'
    assert read({"a.docx": zipped({"word/document.xml": document})}).texts[0].split() == ["tide", "sigma"]


def test_queries_in_a_text_file_keep_their_ids():
    queries = read_queries(Source("topics.txt", b"301\thigh water\n305\tlow tide\n"))
    assert (queries.ids, queries.texts) == (["301", "305"], ["high water", "low tide"])


@pytest.mark.parametrize("packing", ["base64", "quoted-printable"])
def test_mail_gives_its_words_once(packing):
    message = EmailMessage()
    message["Subject"] = "Grüße"
    message.set_content("schöne Tage", cte=packing)
    message.add_alternative("<p>schöne <b>Tage</b>", "html", "latin-1", packing)
    message.add_attachment(bytes(range(256)), "image", "png", filename="map.png")
    found = read({"a.eml": bytes(message), "b.mbox": (b"From a@b Mon Jan  1 2024\n" + bytes(message) + b"\n") * 2})
    words = ["Grüße", "schöne", "Tage", "map.png"]
    assert [text.split() for text in found.texts] == [words, words * 2]


def test_text_within_nested_json_is_read():
    found = read({"a.json": '[{"id": 1, "title": "Bees", "content": {"blocks": ["make", {"text": "honey"}]}}]'})
    assert found.texts == ["Bees\nmake\nhoney"]


@pytest.mark.parametrize(
    ("message", "words"),
    [
        ("Content-Type: message/rfc822\n\nSubject: tides\n\nhigh", "tides high"),
        ("Content-Type: text/plain; charset=us-ascii\n\ncafé", "café"),
        ('To: Undisclosed:;, <>\nCc: "\n\nhello', 'Undisclosed:;, <> " hello'),
        (
            "Content-Type: multipart/alternative; boundary=b\n\n--b\n\nplain\n"
            "--b\nContent-Type: text/html\n\n<img src=a.png>\n--b--",
            "plain",
        ),
    ],
)
def test_untidy_mail_keeps_its_words(message, words):
    assert read({"a.eml": message.encode()}).texts[0].split() == words.split()
