import csv
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evgrade.domain.grading.results import CitationOutcome, CitationStatus
from evgrade.inputs.evidence import read_evidence
from evgrade.reports.results.writing import write_results

CITED = [
    CitationOutcome("PMID: 900000001", 900000001, CitationStatus.USED),
    CitationOutcome("900000002", 900000002, CitationStatus.RETRACTED),
    CitationOutcome("10.5555/a;2-b", None, CitationStatus.UNRESOLVED),
    CitationOutcome("A report; 2019, 900000009", None, CitationStatus.UNRESOLVED),
]


@pytest.mark.parametrize("format", ["csv", "xlsx", "jsonl"])
def test_results_read_back_as_the_same_evidence(tmp_path, result, format):
    ids = ["00004", "=1+1", "-3", "'=x", "'plain", "1e5", 'a,"b"', "é\n二", "# 1", "<r>x</r>"]
    ids += ["_x0041_", "TRUE", "2024-01-02", "id", "```", "sep=;"]
    given = {"claimed_grade": "A", "question": "@why", "extra": {"Topic": "+x"}}
    results = [result(id, citations=CITED, **given) for id in ids]
    write_results(results, format, tmp_path / "out")
    items = list(read_evidence(tmp_path / "out"))
    assert [item.id for item in items] == ids
    for item in items:
        assert [(one.text, one.pmid) for one in item.citations] == [
            (entry.citation, entry.pmid) for entry in CITED
        ]
        assert {name: getattr(item, name) for name in given} == given


@given(st.text("'=+-@ \",;a0", min_size=1).map(str.strip).filter(bool))
def test_any_id_survives_csv(tmp_path_factory, result, id):
    out = tmp_path_factory.getbasetemp() / "ids.csv"
    write_results([result(id)], "csv", out)
    assert [item.id for item in read_evidence(out)] == [id]


def test_own_columns_are_kept_even_if_late_or_named_like_ours(tmp_path, result):
    results = [result(str(n)) for n in range(1_500)]
    results.append(result("last", "A", 0.5, extra={"status": "draft", "team": "x"}))
    write_results(results, "csv", tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(newline="") as stream:
        first, *_, last = csv.DictReader(stream)
    assert first["team"] == ""
    assert (last["status"], last["extra_status"], last["team"]) == ("graded", "draft", "x")
    assert (last["grade"], last["probability_a"], last["probability_c"]) == ("A", "0.5", "0.25")


@pytest.mark.parametrize("width", [50, 80, 120])
def test_the_table_fits_and_shows_what_needs_attention(capsys, monkeypatch, result, width):
    monkeypatch.setenv("COLUMNS", str(width))
    long_id = "guideline-2026/chapter-12/recommendation-4b"
    review = {"review_causes": ["low confidence"]}
    results = [result(long_id, human_grade="A", citations=CITED, **review), result("b", None)]
    write_results(results, "table", None)
    out = capsys.readouterr().out
    assert max(map(len, out.splitlines())) <= width
    words = " ".join(out.split())
    for expected in (long_id, "A (person) 1 of 4", "model: B (60%)", "retracted: 900000002"):
        assert expected in words
    assert "review: low confidence" in words
    assert "b ungradable" in words


def test_a_piped_table_is_plain_and_wrapped_at_100_columns(capsys, monkeypatch, result):
    monkeypatch.delenv("COLUMNS", raising=False)
    write_results([result("[red]a\x1b[2J\nb", reason="word " * 60)], "table", None)
    out = capsys.readouterr().out
    assert out.splitlines()[2].startswith("[red]a\ufffd[2J b  B (60%)  1      word ")
    assert (max(map(len, out.splitlines())), out.count("word")) == (100, 60)


def test_the_table_prints_before_the_results_end(capsys, result):
    def endless():
        for n in count():
            if n == 1_000:
                raise KeyboardInterrupt
            yield result(f"item{n}")

    with pytest.raises(KeyboardInterrupt):
        write_results(endless(), "table", None)
    assert "item999" in capsys.readouterr().out
