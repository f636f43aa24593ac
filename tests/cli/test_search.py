import json
import subprocess
import sys
from pathlib import Path

import ir_measures
import numpy as np
import pytest
from ir_measures import AP, IPrec, nDCG

from svdlab import SearchIndex
from svdlab.formats.search_index import read_index
from svdlab.formats.source import Source
from svdlab.jobs.search import asking, evaluation
from svdlab.samples.textbook import TERMS_18X9
from tests.authoring import pdf, zipped


def write(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)


def first(svdlab, text):
    return svdlab("search", "query", "i.npz", text, "--json").json["hits"][0]


def test_folders_zips_and_files_with_one_name(svdlab):
    gbk_named = zipped({"XXXXXXXX.txt": "患者咳嗽"}).replace(b"XXXXXXXX", "感冒症状".encode("gbk"))
    write(
        {
            "a/notes.txt": "tides",
            "b/notes.txt": "bread",
            "a/sub/x.md": "engines",
            "a/scan.pdf": pdf(),
            "c.zip": gbk_named,
        }
    )
    built = svdlab("search", "index", "a", "b/notes.txt", "c.zip", "-o", "i.npz", "--json")
    assert built.json["documents"] == 5 and "scan.pdf" in built.err and "OCR" in built.err
    wanted = {"tide": "a/notes.txt", "bread": "b/notes.txt", "engine": "sub/x.md", "咳嗽": "感冒症状.txt"}
    assert {text: first(svdlab, text)["id"] for text in wanted} == wanted
    nothing = svdlab("search", "query", "i.npz", "to be or not", "Zzyzx", "--json")
    assert (nothing.json["hits"], nothing.json["unknown_words"]) == ([], ["Zzyzx"])
    assert "Too common" in nothing.err


def test_a_matrix_keeps_its_method_and_rank(svdlab):
    write({"terms.csv": TERMS_18X9.make()})
    svdlab("search", "index", "terms.csv", "-o", "i.npz", "--method", "qr", "--rank", 4)
    assert [first(svdlab, "发热 高烧")[key] for key in ("id", "score")] == ["d3", pytest.approx(1)]
    assert "found through 感冒" in svdlab("search", "query", "i.npz", "发热", "--method", "lsi").out


def test_a_run_lists_a_document_once_whatever_its_passages_and_spaces(svdlab):
    write({"my book.txt": "Bread rises. " * 10 + "The tide turns. " * 10, "q.txt": "tide\nzzyzx\n"})
    assert svdlab("search", "index", "my book.txt", "-o", "i.npz", "--passages", 10, "--json").json["passages"] == 5
    assert first(svdlab, "tide")["passage"] > 2
    assert svdlab("search", "run", "i.npz", "q.txt", "-o", "run", "--json").json["without_hits"] == 1
    assert Path("run").read_text() == "1 Q0 my%20book.txt 1 1 svdlab-blend\n"


@pytest.mark.parametrize("method", ["blend", "lsi", "terms", "bm25"])
def test_the_measures_are_trec_evals(svdlab, method):
    rng = np.random.default_rng(0)

    def records(count, length):
        texts = (" ".join(f"w{word}" for word in rng.integers(0, 30, length)) for _ in range(count))
        return "\n".join(json.dumps({"_id": name, "text": text}) for name, text in enumerate(texts))

    judged = [(query, name) for query in range(20) for name in rng.choice(160, 2 + 2 * query, replace=False)]
    qrels = "".join(f"{query} 0 {name} {rng.integers(0, 4)}\n" for query, name in judged)
    write({"c.jsonl": records(150, 3), "q.jsonl": records(22, 2), "qrels": qrels})
    svdlab("search", "index", "c.jsonl", "-o", "i.npz", "--method", method)
    ours = svdlab("search", "run", "i.npz", "q.jsonl", "-o", "run", "--judgements", "qrels", "--json").json
    curve = [IPrec @ (level / 10) for level in range(11)]
    files = ir_measures.read_trec_qrels("qrels"), ir_measures.read_trec_run("run")
    theirs = ir_measures.pytrec_eval.calc_aggregate([AP, nDCG @ 10, *curve], *files)
    assert (ours["map"], ours["ndcg@10"]) == pytest.approx((theirs[AP], theirs[nDCG @ 10]))
    index = read_index(Source.from_path("i.npz"))
    tests = evaluation.load_qrels(index.collection, Source.from_path("q.jsonl"), Source.from_path("qrels"))
    assert evaluation.evaluate(tests, asking.scorer_of(index)).precisions == pytest.approx([theirs[at] for at in curve])
    if method == "lsi":
        assert evaluation.map_by_rank(tests, index, index.space)[index.rank] == pytest.approx(theirs[AP], abs=1e-3)


def test_judged_queries_that_are_not_given_are_counted_in_a_note(svdlab):
    write(
        {"c.json": '{"a": "high water", "b": "fresh bread"}', "q.json": '{"1": "water"}', "qrels": "1 0 a 1\n2 0 b 1"}
    )
    svdlab("search", "index", "c.json", "-o", "i.npz")
    outcome = svdlab("search", "run", "i.npz", "q.json", "-o", "run", "--judgements", "qrels", "--json")
    assert outcome.json["map"] == 1 and "not among the queries: 1 of 2" in outcome.err


def test_adding_in_place_with_a_file_that_came_in_a_folder(svdlab):
    write({"papers/sea/a.txt": "old tides", "notes/b.txt": "tides and nets", "c.txt": "tides of bread"})
    svdlab("search", "index", "papers", "notes", "-o", "i.npz")
    write({"papers/sea/a.txt": "new tides"})
    added = svdlab("search", "add", "i.npz", "papers/sea/a.txt", "c.txt", "-o", "i.npz", "--json", "--report", "r.html")
    assert added.json["documents"] == 3 and "svdlab search add i.npz" in Path("r.html").read_text(encoding="utf-8")

    def ids(*words):
        return sorted(hit["id"] for hit in svdlab("search", "query", "i.npz", *words, "--json").json["hits"])

    assert (ids("old"), ids("tide", "--folder", "notes")) == ([], ["b.txt"])
    assert ids("tide", "-nets", "-bread", "-n", 5) == ["sea/a.txt"]
    assert "Did you mean: bread?" in svdlab("search", "query", "i.npz", "braed").err


def test_a_runs_queries_are_plain_text_and_it_has_a_report(svdlab):
    write({"c.json": '{"a": "high water", "b": "fresh bread"}', "q.txt": '"water high" -water', "qrels": "1 0 a 1"})
    svdlab("search", "index", "c.json", "-o", "i.npz")
    svdlab("search", "run", "i.npz", "q.txt", "-o", "run", "--judgements", "qrels", "--report", "r.html")
    assert "<td>1.0000</td>" in Path("r.html").read_text(encoding="utf-8")
    assert SearchIndex.load("i.npz").run("q.txt", "again", judgements="qrels")["map"] == 1
    assert Path("again").read_text() == Path("run").read_text()


def test_a_filter_by_a_column_in_the_command_and_in_python(svdlab):
    write({"t.csv": "id,text,year\na,tide,2020\nb,tide,2021\n"})
    svdlab("search", "index", "t.csv", "-o", "i.npz")
    (hit,) = svdlab("search", "query", "i.npz", "tide", "--where", "year=2021", "--json").json["hits"]
    assert [hit["id"]] == list(SearchIndex.load("i.npz").search("tide", where={"year": 2021})["id"]) == ["b"]
    assert svdlab("search", "query", "i.npz", "tide", "--where", "year").refused("COLUMN=VALUE")


def test_refusals(svdlab):
    write({"a/x.txt": "tides", "stop.txt": "the", "negative.csv": "1,2\n3,-4\n"})
    assert svdlab("search", "index", "a", "-o", "a/x.txt").refused("would replace")
    assert svdlab("search", "index", "stop.txt", "-o", "i.npz").refused("no words")
    assert svdlab("search", "index", "negative.csv", "-o", "i.npz").refused("negative")
    assert svdlab("search", "index", "a", "-o", "i.npz", "--language", "klingon").refused("no stemmer")
    assert svdlab("search", "query", "stop.txt", "tide").refused("not a saved search index")
    assert not Path("i.npz").exists()


def test_a_query_imports_no_slow_library(svdlab):
    write({"a.txt": "tides"})
    svdlab("search", "index", "a.txt", "-o", "i.npz")
    command = [sys.executable, "-X", "importtime", "-c", "from svdlab.cli import main; main()"]
    done = subprocess.run([*command, "search", "query", "i.npz", "tide"], capture_output=True, text=True)
    assert "a.txt" in done.stdout and "numpy" in done.stderr
    assert not {"scipy", "pandas", "sklearn"} & set(done.stderr.split())
