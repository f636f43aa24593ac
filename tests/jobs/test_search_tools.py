"""Phrases, spellings, filters, long documents, the reader, and adding."""

import json
from pathlib import Path

import numpy as np
import pytest

import svdlab
from svdlab.core.search.queries import parse_query
from svdlab.errors import InputError, LimitError
from svdlab.formats.limits import Limits
from svdlab.formats.search_index import read_index, write_index
from svdlab.formats.source import Source
from svdlab.jobs.search import asking
from svdlab.jobs.search.adding import add_documents
from svdlab.jobs.search.filters import NO_FILTER, Filter
from svdlab.jobs.search.indexing import build_index
from svdlab.jobs.search.reader import open_document
from svdlab.jobs.search.reading import open_collection
from tests.authoring import long_pdf, zipped

NOTES = {
    "flow": "The heat flows by transfer of mass.",
    "slab": "Heat\ntransfer in slabs of steel, at 1,000 degrees.",
    "preheat": "Preheat transfers, and normalize the heat.",
    "hamlet": "To be, or not to be: the ﬁrst Café question.",
    "cold": "患者出现发热和咳\n嗽。",
    "warm": "天气发闷，很热，患者休息。",
}


def sources(files):
    return [Source(name, data.encode() if isinstance(data, str) else data) for name, data in files.items()]


def index_of(files, **options):
    return build_index(open_collection(sources(files), **options))


def hits(index, text, within=NO_FILTER, method=None):
    query = parse_query(index.collection.vocabulary, text)
    return asking.search(index.collection, asking.scorer_of(index, method), query, 50, within)


def opened(index, text):
    query = parse_query(index.collection.vocabulary, text)
    return open_document(index.collection, asking.scorer_of(index), query, hits(index, text)[0].column)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('"heat transfer"', {"slab"}),
        ("“HEAT transfer” mass", {"slab"}),
        ('"transfer heat"', set()),
        ('"heat zzyzx"', set()),
        ('"heat transfers"', set()),
        ('"to be or not to be"', {"hamlet"}),
        ('"first cafe"', {"hamlet"}),
        ('"1000 degrees" "of steel"', {"slab"}),
        ("heat -slab", {"flow", "preheat"}),
        ('heat -"heat transfer" -zzyzx', {"flow", "preheat"}),
        ("heat -of", {"preheat"}),
        ('heat-steel "', {"flow", "slab", "preheat"}),
        ("-heat", set()),
        ('"发热"', {"cold"}),
        ("「咳嗽」", {"cold"}),
        ("患者 -发热", {"warm"}),
    ],
)
def test_phrases_and_minus(text, expected):
    assert {hit.id for hit in hits(index_of(NOTES), text, method="bm25")} == expected


def test_a_phrase_is_marked_whole_as_it_was_written():
    (hit,) = hits(index_of(NOTES), '"first cafe"')
    assert [text for text, marked in hit.snippet.pieces if marked] == ["ﬁrst Café"]


def test_a_phrase_is_found_wherever_passages_are_cut():
    words = [f"w{number}" for number in range(60)]
    index = index_of({"a": " ".join(words)}, passage_words=10)
    assert [len(hits(index, f'"{" ".join(words[at : at + 3])}"')) for at in range(58)] == [1] * 58


def test_an_unknown_word_finds_nothing_and_its_neighbours_are_offered():
    index = index_of(NOTES)
    query = parse_query(index.collection.vocabulary, "Normalise haet zzyzx")
    assert not hits(index, "normalise")
    assert asking.suggestions(index.collection, query) == {"Normalise": ["normalize"], "haet": ["heat"]}
    assert asking.corrected('"haet flows" haets', "haet", "heat") == '"heat flows" haets'


@pytest.mark.parametrize("method", ["blend", "lsi"])
@pytest.mark.parametrize("count", [30, 600])
def test_documents_with_nothing_in_common_are_never_hits(method, count):
    rng = np.random.default_rng(0)
    texts = [" ".join(f"w{word}" for word in rng.integers(0, 900, 20)) for _ in range(count)]
    apart = ["moon tide ocean", "ocean tide wave", "yeast bread", "bread oven", "lonely"]
    index = index_of({"a.json": json.dumps(apart + texts)})
    assert {hit.id for hit in hits(index, "moon", method=method)} <= {"1", "2"}
    assert not {hit.id for hit in hits(index, "w1 w2 w3", method=method)} & set("12345")


def test_filters_by_folder_and_by_column():
    table = "id,text,year,kind\nr1,tide,2020,a\nr2,tide,2021,a\nr3,tide,2022,b\n"
    files = {"sea/x.txt": "tide", "sea/deep/y.txt": "tide", "seal/z.txt": "tide", "t.csv": table}
    index = read_index(Source("i.npz", write_index(index_of({"all.zip": zipped(files)}))))
    assert {hit.id for hit in hits(index, "tide", Filter("sea/"))} == {"sea/x.txt", "sea/deep/y.txt"}
    where = ("year", "2021"), ("year", "2022"), ("kind", "a")
    assert [hit.id for hit in hits(index, "tide", Filter(where=where))] == ["r2"]
    for wrong in Filter("se"), Filter(where=(("yaer", "2021"),)), Filter(where=(("year", "1999"),)):
        with pytest.raises(InputError, match="choose from"):
            hits(index, "tide", wrong)


def test_a_folders_path_wins_over_a_subfolder_of_that_name():
    index = index_of({"all.zip": zipped({"sea/x.txt": "tide", "old/sea/y.txt": "tide", "old/bay/z.txt": "tide"})})
    found = [[hit.id for hit in hits(index, "tide", Filter(folder))] for folder in ("sea", "old/sea", "bay")]
    assert found == [["sea/x.txt"], ["old/sea/y.txt"], ["old/bay/z.txt"]]


def test_a_long_document_is_split_and_listed_once_with_its_page():
    paper = long_pdf(p30="Zeppelins need a mast.", p2="A mast is tall.")
    index = index_of({"a.pdf": paper, "b.txt": "A river has no mast.\f"})
    assert index.rank > 20
    assert sorted(hit.id for hit in hits(index, "river")) == ["a.pdf", "b.txt"]
    assert [(hit.id, hit.page) for hit in hits(index, '"need a mast"')] == [("a.pdf", 30)]
    assert [(hit.id, hit.page) for hit in hits(index, "river -zeppelin")] == [("b.txt", None)]
    assert [hit.id for hit in asking.more_like(index.collection, asking.scorer_of(index), 3)] == ["b.txt"]


@pytest.mark.parametrize("passage_words", [None, 0, 40])
def test_the_reader_opens_at_the_match_and_steps_through_the_others(passage_words):
    paper = long_pdf(p30="Zeppelins need a mast.", p2="A mast is tall.", p40="The last mast.")
    reader = opened(index_of({"a.pdf": paper}, passage_words=passage_words), "zeppelin mast")
    assert (reader.parts, reader.part_at(reader.start)) == (40, 30)
    assert [part.text for part in reader.spans(30) if part.mark and not part.mark.is_related] == [
        "Zeppelins",
        "mast",
    ]
    assert all("".join(part.text for part in reader.spans(page)).count("River") == 40 for page in range(1, 41))
    for step, expected in (1, [30, 40, 2, 30]), (-1, [2, 40, 30, 30]):
        place = reader.start
        assert [reader.part_at(place := reader.next_match(place, step)) for _ in expected] == expected


@pytest.mark.parametrize("passage_words", [None, 0])
@pytest.mark.parametrize(("filler", "word"), [("Plain words go on. ", "needle "), ("天气很好。", "咳嗽")])
def test_the_readers_parts_are_the_whole_text(passage_words, filler, word):
    text = filler * 15_000 + word + filler * 100
    reader = opened(index_of({"a.txt": text}, passage_words=passage_words), word)
    assert reader.blocks[reader.start.block][reader.start.position :].startswith(word)
    assert reader.parts > 1
    assert "".join(each.text for part in range(reader.parts) for each in reader.spans(part + 1)) == text


def test_adding_gives_the_fresh_index():
    first, more = {"a.pdf": long_pdf(p9="Heat rises."), "flow": "Old steel."}, NOTES
    added = add_documents(read_index(Source("i.npz", write_index(index_of(first)))), sources(more))
    assert write_index(added) == write_index(index_of(first | more))
    assert "in place of “flow”" in added.collection.notes[0]
    with pytest.raises(LimitError):
        add_documents(added, sources({"b": "word"}), limits=Limits(text_bytes=1000))


def test_a_changed_table_replaces_its_rows_and_another_table_replaces_none():
    index = index_of({"a.csv": "text\nmoon\ntide\nwave\n"})
    index = add_documents(index, sources({"b.csv": "text\nbread\n"}))
    assert list(index.collection.texts) == ["moon", "tide", "wave", "bread"]
    index = add_documents(index, sources({"a.csv": "text\nsun\n"}))
    assert list(index.collection.texts) == ["bread", "sun"]


def test_an_index_of_version_1_takes_documents():
    old = read_index(Source.from_path(Path(__file__).with_name("search-index-1.npz")))
    index = add_documents(old, sources({"bees.txt": "Bees make honey."}))
    assert [hits(index, word)[0].id for word in ("honey", "baking")] == ["bees.txt", "2"]


@pytest.mark.parametrize("text", ["", "zzyzx", "-heat", '"to be"', "heat 发热"])
def test_any_document_opens_for_any_query(text):
    files = NOTES | {"empty": ""}
    index = index_of(files)
    query = parse_query(index.collection.vocabulary, text)
    for column, content in enumerate(files.values()):
        reader = open_document(index.collection, asking.scorer_of(index), query, column)
        assert "".join(part.text for part in reader.spans(1)).strip() == content
        assert reader.part_at(reader.next_match(reader.start, -1)) == reader.parts == 1


def test_a_table_of_the_same_name_with_other_ids_replaces_nothing():
    index = index_of({"export.csv": "id,text\na1,moon\na2,tide\n"})
    index = add_documents(index, sources({"export.csv": "id,text\nb1,bread\nb2,jam\n"}))
    assert list(index.collection.ids) == ["a1", "a2", "b1", "b2"]


@pytest.mark.parametrize("wrong", [{"rank": -1}, {"rank": 0}, {"n": -1}])
def test_a_count_below_1_is_refused(wrong):
    with pytest.raises(InputError, match="at least 1"):
        svdlab.SearchIndex.build(NOTES).search("heat", **wrong)


def test_arabic_and_hebrew_are_found_without_their_vowel_marks():
    index = index_of({"ar": "الْمَكْتَبَةُ", "he": "שָׁלוֹם"})
    assert [hits(index, word)[0].id for word in ("المكتبة", '"שלום"')] == ["ar", "he"]


@pytest.mark.parametrize("document", [{"text": "bees"}, ["bees", "ants"], b"bees"])
def test_a_document_that_is_no_text_is_refused(document):
    with pytest.raises(InputError, match="A document is a str"):
        svdlab.SearchIndex.build([document])
