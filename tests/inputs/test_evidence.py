"""Evidence files in every encoding and layout, their faults and their limits."""

import csv
import gzip
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evgrade.domain.errors import InputError
from evgrade.inputs import limits
from evgrade.inputs.evidence import read_evidence
from tests.support.invented.papers import CITED
from tests.support.shared import DATA, needs_shared

ONE, TWO, THREE = 900000001, 900000002, 900000003
CLEAN = f"id,grade,pmids\n00004,B,{ONE} {TWO}\nx,,{THREE}\n"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";").replace("\n", "\r\n"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.encode("utf-8-sig"),
        gzip.compress(CLEAN.encode()),
        f"```csv\n{CLEAN}```\n",
        "sep=;\n" + CLEAN.replace(",", ";"),
        f"PMIDs\nExported,2026-01-01\n\n{CLEAN},,\n  \n",
        f'Item ID , SORT grade, PubMed ID(s)\n00004, b, "{ONE}, {TWO}"\nx, n/a, {THREE}.0',
        f"id,grade,pmids\n00004,B,{ONE},{TWO}\nx,,{THREE}\n",
        f"id,grade,pmid 1,pmid 2\n00004,B,{ONE},{TWO}\nx,,{THREE},\n",
        f"pmid,id,grade\n{ONE},00004,\n{THREE},x,\npmid,id,grade\n{TWO},00004,B\n{ONE},00004,b\n",
        CLEAN.replace(",", "|"),
        f"00004 B {ONE} {TWO}\nx {THREE}\n",
        f"# a comment\nid grade pmids\n00004\tb\t{ONE}, PMID: {TWO}\n\nx ? {THREE}\n",
        f'00004,B,"{ONE} {TWO}"\nx,,{THREE}\n',
        f'{{"id":"00004","grade":"B","pmids":[{ONE},"{TWO}"]}}\n{{"ID":"x","pmid":{THREE}.0}}\n',
        json.dumps(
            [{"id": "00004", "grade": "B", "pmids": f"{ONE};{TWO}"}, {"id": "x", "pmids": [THREE]}],
            indent=2,
        ),
    ],
)
def test_every_spelling_of_a_file_gives_the_same_items(read, content):
    found = [
        (item.id, item.claimed_grade, [one.pmid for one in item.citations], item.extra)
        for item in read(content, "misleading.xlsx")
    ]
    assert found == [("00004", "B", [ONE, TWO], {}), ("x", None, [THREE], {})]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["é", "“5 µg” – café", "”Ü€"])
def test_short_files_are_decoded_rightly(read, encoding, text):
    assert read(f'"{text}" {ONE}'.encode(encoding))[0].id == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_accent_late_in_a_large_file_decides_the_encoding(read, encoding):
    rows = "".join(f"{n},{ONE},{'x' * 5000}\n" for n in range(300))
    assert (
        read(f"id,pmids,question\n{rows}last,{ONE},café\n".encode(encoding))[-1].question == "café"
    )


def test_other_columns_are_kept_and_gathered_over_an_items_rows(read):
    (item,) = read(f"id,pmid,Question,Year,doi\na,{ONE},Why?,2019,10.5555/a\na,,,2020,10.5555/b\n")
    assert [one.pmid or one.doi for one in item.citations] == [ONE, "10.5555/b"]
    assert (item.question, item.extra["Year"]) == ("Why?", "2019; 2020")


def test_a_doi_stands_in_for_a_pmid_that_is_marked_as_missing(cited):
    assert cited("id,pmid,doi\na,NA,10.5555/a\n") == {"a": ["10.5555/a"]}


def test_the_first_of_several_numbers_is_the_id_with_a_warning(cited, notes):
    assert cited(f"{ONE} {TWO} {THREE}\n") == {str(ONE): [TWO, THREE]}
    assert "read as the item's id" in notes[0]


def test_an_item_may_cite_nothing(cited):
    assert cited(f"a B\nb\nc {ONE}\n") == {"a": [], "b": [], "c": [ONE]}
    assert cited("id,pmids\na,\n") == cited('{"id": "a", "grade": "B"}') == {"a": []}


def test_a_line_that_may_be_a_title_is_read_with_a_warning(cited, notes):
    assert cited(f"Guideline 2026\na {ONE}\n") == {"Guideline": [2026], "a": [ONE]}
    assert "line 1: 'Guideline 2026' is read as an item" in notes[0]


def test_a_repeated_id_is_one_item_with_a_warning(cited, notes):
    assert cited(f"a {ONE} {TWO}\nb {ONE}\na {THREE}\n") == {"a": [ONE, TWO, THREE], "b": [ONE]}
    assert "line 3: the id 'a' is also on line 1" in notes[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("id,pmids\n", "is empty"),
        (f"a {ONE}\nb oops\nc 1.2E+07\n", "(?s)line 2: 'oops' is not.*line 3: '1.2E.07' is not"),
        (f'id,question,pmids\na,"two\nlines",{ONE}\nb,,oops\n', "line 4: 'oops'"),
        (f"a A {ONE}\nb B {ONE}\na C {TWO}\n", "line 3: .* grade 'C' here, but 'A' on line 1"),
        (f"{ONE}\n{TWO}\n{CITED}\n", "line 3: 'Quill' is not .* a list of their own"),
        (f'id,pmids\na,"{CITED}"\n', "line 2: 'Quill' is not .* a list of their own"),
        ('id,pmids\na,"10.5555/2019.x, oops"\n', "'oops' is not a citation: give .* or a DOI.$"),
        (f"a D {ONE}\n", "line 1: 'D' is not a grade"),
        (f"a {ONE}\nb {TWO}\n{THREE}\n", "line 3: .* has no id"),
        (f"{ONE}\n{TWO}\n7 {THREE}\n", "line 3: .* starts with an id"),
        (f"{ONE}\nsee notes\n{TWO}\n", "line 2: 'see notes' is not .* start it with #"),
        (f"{ONE}\n{TWO}\nReferences\n{THREE}\n", "line 3: 'References' is not"),
        (f"name,papers\na,{ONE}\n", "line 1: .*name the columns 'id' and 'pmids'"),
        (f"id,pmids\n,{ONE}\n", "line 2: the id is empty"),
        (f"id,pmids,question\na,{ONE},one,two\n", "line 2: the row has more cells"),
        (f'id,pmids,question\na,{ONE},"open\nb,{TWO},next\n', "line 2: a quoted cell"),
        (f"id,papers\na,{ONE}\n", "no 'pmids' column .found: id, papers"),
        (f'{{"id":"a","papers":[{ONE}]}}', "no 'pmids' column"),
        (f'{{"id":"a","pmid":{ONE},"pmid":{TWO}}}', "line 1: the key 'pmid' is given twice"),
        (f"topic,grade,pmids\na,B,{ONE}\n", "no 'id' column"),
        (f"id,ID,pmids\na,b,{ONE}\n", "two columns are named 'id'"),
        (f'{{"id":"a","pmids":[{ONE}]}}\n{{"id":\n', "line 2: not valid JSON"),
        (f'{{"id":"a","pmids":[{ONE},null,true]}}', "line 1: 'null' is not"),
        ("<?xml version='1.0'?><PubmedArticleSet/>", "XML or HTML"),
        (b"%PDF-1.7", "PDF"),
        (b"\x81\x8d\xff\x00\x90", "not UTF-8"),
        (gzip.compress(CLEAN.encode())[:-12], "cut-off gzip"),
        ("a oops\n" * 50, "Stopped after 10 problems"),
    ],
)
def test_bad_input_is_refused_with_its_line_and_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_missing_file_or_a_folder_is_an_input_error(tmp_path):
    for path in (tmp_path / "absent.csv", tmp_path):
        with pytest.raises(InputError, match="Cannot read"):
            list(read_evidence(path))


MANY = range(ONE, ONE + limits.CITATIONS_PER_ITEM + 1)


@pytest.mark.parametrize(
    "make",
    [
        lambda: "a B " + "900000001 " * 1_000_000,
        lambda: "a B " + " ".join(map(str, MANY)),
        lambda: "\n".join(map(str, MANY)),
        lambda: "id,pmid\n" + "".join(f"a,{pmid}\n" for pmid in MANY),
        lambda: f"{'x' * 201} {ONE}",
        lambda: gzip.compress(b"\n" * limits.MEGABYTE) * 100,
        lambda: '{"id":"a","pmids":' + "[" * 30 + "]" * 30 + "}",
        lambda: '{"id":"a","pmids":' + "[" * 100_000,
        lambda: "id,pmids" + ",x" * 2_000 + f"\na,{ONE}",
        lambda: 'id,pmids\na,"' + f"{ONE}\n" * 500_000 + '"',
    ],
    ids=["line", "cell", "list", "rows", "id", "gzip", "nested", "deep", "columns", "quoted"],
)
def test_input_past_a_limit_is_refused(read, make):
    with pytest.raises(InputError, match="the limit"):
        read(make())


def test_a_gzip_bomb_is_refused_before_its_end_is_read(read):
    with pytest.raises(InputError, match="250 times its packed size"):
        read(gzip.compress(b"\n" * limits.MEGABYTE) * 100 + b"damaged" * 200_000)


def test_the_size_limit_holds_for_a_file_and_for_a_stream(read, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 10)
    with pytest.raises(InputError, match="limit of 2 GB"):
        read(CLEAN)
    with pytest.raises(InputError, match="standard input is over the limit"):
        list(read_evidence(io.BytesIO(CLEAN.encode())))


def test_accents_stored_apart_make_the_same_id(cited):
    assert cited(f"cafe\u0301 {ONE}\ncaf\xe9 {TWO}\n") == {"caf\xe9": [ONE, TWO]}


def test_nothing_that_postgresql_rejects_gets_out(read):
    (item,) = read(r'{"id":"a\u0000","pmids":"https://doi.org/10.5555/a%00","\ud800k":["\udc00x"]}')
    assert (item.id, item.citations[0].doi, item.extra) == ("a", "10.5555/a", {"k": "x"})


@given(st.lists(st.tuples(st.sampled_from("abcdef"), st.integers(ONE, ONE + 9)), min_size=1))
def test_rows_in_any_order_are_gathered_by_id(rows):
    expected = {}
    for name, pmid in rows:
        expected.setdefault(name, {})[pmid] = None
    text = "id,pmid\n" + "".join(f"{name},{pmid}\n" for name, pmid in rows)
    items = read_evidence(io.BytesIO(text.encode()))
    assert [(item.id, [one.pmid for one in item.citations]) for item in items] == [
        (name, list(pmids)) for name, pmids in expected.items()
    ]


PIECES = [*'{}[]",;:\t\n\r\0 éB1', "id", "pmids", "TY  - ", "ER  - ", "PMID- ", "sep=", str(ONE)]


@given(st.one_of(st.binary(), st.lists(st.sampled_from(PIECES)).map("".join).map(str.encode)))
def test_any_bytes_give_sound_items_or_an_input_error(content):
    try:
        ids = [item.id for item in read_evidence(io.BytesIO(content))]
    except InputError:
        return
    assert ids
    assert all(ids)
    assert len(set(ids)) == len(ids)


@needs_shared
@pytest.mark.parametrize("name", ["evidence.txt", "evidence.csv"])
def test_the_corpus_is_read_as_the_csv_module_reads_it(name):
    with (DATA / "sort/evidence.csv").open(encoding="utf-8", newline="") as stream:
        expected = [(row["id"], row["grade"], row["pmids"]) for row in csv.DictReader(stream)]
    assert expected == [
        (item.id, item.claimed_grade, " ".join(one.text for one in item.citations))
        for item in read_evidence(DATA / "sort" / name)
    ]
