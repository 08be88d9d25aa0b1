import csv
import io
import json
from dataclasses import replace
from pathlib import Path

import pytest

from evgrade.pubmed.publication import Publication, Section
from evgrade.sentences.sentence import LABELS
from evgrade.sentences.tagger import Tagger
from tests.sentences.corpus import as_json_lines, as_task_table, documents
from tests.support.commands import Command, write
from tests.support.invented.records import to_xml

TWO = documents(2, 900000101)
QUICK = ("--recipe", "lui2012", "--feature-set", "words", "--feature-set", "heading:prior-1")


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    """With no database: these commands must not need one."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("EVGRADE_DATABASE_URL", "postgresql://127.0.0.1:9/closed")
    write("train.csv", as_task_table(documents(20)))
    write("test.jsonl", as_json_lines(TWO))
    return Command(monkeypatch, capsys)


def as_xml(given, ending=""):
    def sections(lines):
        pairs = zip(lines[::2], lines[1::2], strict=True)
        return tuple(Section(label, "", text + ending) for label, text in pairs)

    return to_xml(
        [Publication(pmid=d.pmid, title="Invented.", sections=sections(d.lines)) for d in given]
    )


def labels_of(abstract):
    return tuple(tuple(sentence["labels"]) for sentence in abstract["sentences"])


@pytest.mark.parametrize("form", [as_json_lines, as_task_table])
def test_split_abstracts_come_back_in_the_same_shape(run, form):
    first, second = map(json.loads, run("tag", "-", stdin=form(TWO).encode()).out.splitlines())
    assert (first["pmid"], second["pmid"]) == (900000101, 900000102)
    assert tuple(sentence["text"] for sentence in first["sentences"]) == TWO[0].lines
    assert labels_of(first) == TWO[0].labels
    assert tuple(first["sentences"][1]["probabilities"]) == LABELS


def test_records_are_split_and_keep_their_headings(run):
    first, _ = run.rows("tag", "-", stdin=as_xml(TWO))
    assert tuple(sentence["heading"] for sentence in first["sentences"]) == TWO[0].lines[::2]
    assert labels_of(first) == TWO[0].labels[1::2]


def test_a_cut_off_file_gives_its_whole_records_and_then_fails(run):
    run("tag", "-", "-o", "out.jsonl", stdin=as_xml(TWO)[:-200], code=1)
    assert json.loads(Path("out.jsonl").read_text())["pmid"] == 900000101


def test_csv_has_a_row_for_each_sentence_and_no_formula(run):
    write("in.jsonl", '{"pmid": 900000001, "sentences": ["Pain fell.", "=1+1 is two."]}')
    run("tag", "in.jsonl", "-o", "out.csv")
    rows = list(csv.DictReader(io.StringIO(Path("out.csv").read_text("utf-8-sig"))))
    assert list(rows[0]) == ["pmid", "sentence", "labels", *LABELS, "text"]
    assert [row["text"] for row in rows] == ["Pain fell.", "'=1+1 is two."]


def test_a_users_own_tagger_follows_the_users_labels(run):
    all_other = [replace(one, labels=(("other",),) * 10) for one in documents(20)]
    write("own.jsonl", as_json_lines(all_other))
    run("tagger", "train", "own.jsonl", "-o", "own", *QUICK)
    first, _ = run.rows("tag", "test.jsonl", "--tagger", "own")
    assert set(labels_of(first)) == {("other",)}
    _, scored = run.rows("tagger", "evaluate", "test.jsonl", "--tagger", "own")
    assert (scored["outcome"], scored["other"]) == (0, 0.75)


@pytest.mark.slow
def test_records_teach_roles_and_words_unless_they_are_excluded(run):
    held_out = documents(3, 900000301)
    write("held-out.jsonl", as_json_lines(held_out))
    Path("records.xml").write_bytes(as_xml(documents(20, 900000201), " Lorvex helps."))
    Path("more.xml").write_bytes(as_xml(held_out, " Zantrel helps."))
    records = ("--records", "records.xml", "--records", "more.xml", "--exclude", "held-out.jsonl")
    run("tagger", "train", "train.csv", "-o", "own", *records)
    tagger = Tagger.load(Path("own"))
    for words in (
        tagger.categories.vocabularies["word-vectors"],
        tagger.roles.vocabularies["words"],
    ):
        assert "lorvex" in words
        assert "zantrel" not in words
    assert labels_of(run.rows("tag", "test.jsonl", "--tagger", "own")[0]) == TWO[0].labels


@pytest.mark.parametrize(
    "how", [("test.jsonl", "--train", "train.csv"), ("train.csv", "--folds", 2)]
)
def test_evaluation_fills_all_four_cells_of_luis_table(run, how):
    rows = run.rows("tagger", "evaluate", *how, *QUICK)
    assert [(row["combination"], row["output"]) for row in rows] == [
        (combination, output)
        for combination in ("concatenation", "stacking")
        for output in ("boolean", "probability")
    ]
    assert [row["auc"] > 0.99 for row in rows] == [False, True] * 2  # a Boolean gives one label


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("tag missing.jsonl", "Cannot read missing.jsonl"),
        ("tag test.jsonl -o test.jsonl", "is the input"),
        ("tag test.jsonl --tagger .", "holds no readable evgrade model"),
        ("tagger train test.jsonl -o own", "at least 10 abstracts"),
        ("tagger train train.csv -o test.jsonl/own", "a file is in the way"),
        ("tagger train train.csv -o own --recipe best", "Choose from: fast, lui2012"),
        ("tagger train train.csv -o own --feature-set pos:later", "no feature set 'pos:later'"),
        ("tagger train train.csv -o own --feature-set word-vectors", "find no term"),
        ("tagger evaluate train.csv --train train.csv", "in both the training and the test"),
        ("tagger evaluate test.jsonl --folds 3", "3 folds need as many abstracts"),
        ("tagger evaluate test.jsonl --folds 2 --tagger own", "Choose one of"),
        ("tagger evaluate test.jsonl --recipe lui2012", "need --train or --folds"),
    ],
)
def test_wrong_use_is_explained(run, arguments, message):
    assert message in " ".join(run(*arguments.split(), code=2).err.split())
