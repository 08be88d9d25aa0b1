import gzip
import random
from dataclasses import replace

import pytest

from evgrade.domain.errors import InputError
from evgrade.sentences.files.documents import read_corpus
from tests.sentences.corpus import as_json_lines, as_task_table, documents

TWO = documents(2)
TABLE, JSON = as_task_table(TWO), as_json_lines(TWO)
HEADER = "Prediction,Label,Document,Sentence,Text\n"


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "corpus"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_corpus(path)

    return read


@pytest.mark.parametrize(
    "content",
    [
        TABLE,
        gzip.compress(TABLE.encode(), mtime=0),
        as_task_table(TWO, ";").replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        as_task_table(TWO, "\t").encode("utf-16"),
        "Our sentences\n\n" + TABLE.replace(HEADER, HEADER.upper()),
        TABLE.replace("\n1,", "\nTRUE,").replace("\n0,", "\n0.0,"),
        JSON,
        JSON.replace("study design", "Study_Design").replace('"text"', '"Text"'),
        f"[{','.join(JSON.splitlines())}]",
    ],
    ids=["csv", "gzip", "excel", "utf-16", "title", "truth", "jsonl", "spelling", "array"],
)
def test_every_form_of_a_corpus_reads_the_same(read, content):
    assert read(content) == TWO


def test_the_tables_rows_may_come_in_any_order(read):
    rows = TABLE.splitlines(keepends=True)[1:]
    random.Random(0).shuffle(rows)
    assert set(read(HEADER + "".join(rows))) == set(TWO)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no abstracts"),
        (HEADER, "holds no abstracts"),
        ("Just some prose.", "Expected JSON lines"),
        ("Document,Sentence,Text\n1,1,Pain.", "line 1: the header lacks: Label, Prediction"),
        (HEADER + "0.7,outcome,1,1,Pain.", "line 2: Prediction must be the true value"),
        (HEADER + "1,result,1,1,Pain.", "'result' is not a label"),
        (HEADER + "1,outcome,1,first,Pain.", "a whole number under Sentence"),
        (HEADER + "1,outcome,1,1,Pain.\n0,other,1,1,Gout.", "line 3: .* another text"),
        (HEADER + "1,outcome,1,1,Pain.\n0,outcome,1,1,Pain.", "line 3: .* the other value"),
        (JSON + '{"sentences": [{"text": "Pain."}]}', 'line 3: sentence 1 needs "labels"'),
        ('{"sentences": [{"text": 5, "labels": []}]}', 'sentence 1 needs a "text"'),
        ('{"pmid": [1], "sentences": []}', '"pmid" must be'),
        ('{"pmid": 1, "abstract": "Pain."}', "expected an object such as"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_fault_is_named(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize("form", [as_json_lines, as_task_table])
def test_an_overlong_labelled_abstract_is_refused(read, form):
    long = replace(TWO[0], lines=TWO[0].lines * 21, labels=TWO[0].labels * 21)
    with pytest.raises(InputError, match="limit of 200 sentences"):
        read(form([long]))
