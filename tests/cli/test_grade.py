import pytest

import evgrade
from evgrade.services.grading.engine import GradingEngine
from tests.support.commands import EXAMPLE, write
from tests.support.entrez import FAULTS
from tests.support.invented.evidence import FIRST, evidence_file, outcomes, records
from tests.support.shared import DATA, needs_shared

CURRENT = "SELECT item_id, status, grade, model FROM reporting.current_grades ORDER BY item_id"


def test_the_example_is_graded_stored_and_counted(cli):
    finished = cli("grade", *EXAMPLE)
    assert "9 items: 8 graded, 1 ungradable, 0 failed" in finished.err
    assert "19 citations: 17 used, 0 not found, 1 retracted, 1 excluded" in finished.err
    results = {result["id"]: result for result in cli.rows("results", 1)}
    assert (results["stroke"]["grade"], results["hiccups"]["grade"]) == ("A", "C")
    assert sum(results["stroke"]["probabilities"].values()) == pytest.approx(1)
    assert set(results["stroke"]["votes"].values()) <= set("ABC")
    assert cli.sql(CURRENT) == sorted(
        (result["id"], result["status"], result["grade"], "starter") for result in results.values()
    )


def test_the_command_says_what_was_not_looked_up_what_changed_and_what_to_do(cli, entrez):
    cli.store(*records(2))
    assert "1 citation had no stored record" in cli("grade", FIRST + 9, "--offline").err
    cli("grade", write("e.txt", f"one {FIRST}\n"))
    assert "1 item changed in e" in cli("grade", write("e.txt", f"one {FIRST + 1}\n")).err
    assert "nothing to regrade" in cli("regrade", "--changed").err
    entrez.down = True
    cli("grade", FIRST + 8, code=1)
    assert "--offline" in cli("jobs", "show", 4).out
    entrez.down = False
    assert "1 ungradable" in cli("jobs", "retry", 4).err


def test_a_refused_key_stops_at_once_and_is_not_repeated(cli, entrez, monkeypatch):
    monkeypatch.setenv("NCBI_API_KEY", "a-secret-key")
    entrez.faults.append("invalid_key")
    finished = cli("grade", FIRST, code=1)
    assert len(entrez.requests) == 1
    assert "a-secret-key" not in f"{finished} {cli.sql('SELECT j::text FROM jobs j')}"


def test_an_interrupted_grade_is_resumed(cli, monkeypatch):
    cli.store(*(cited := records(6)))
    monkeypatch.setenv("EVGRADE_CHUNK_SIZE", "4")
    grade = GradingEngine.grade

    def interrupted(self, items, *arguments, **options):
        if items[0].position > 0:
            raise KeyboardInterrupt
        return grade(self, items, *arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(GradingEngine, "grade", interrupted)
        assert "jobs retry 1" in cli("grade", evidence_file("e.txt", 10, cited), code=130).err
    assert cli.sql("SELECT status, graded FROM reporting.jobs") == [("interrupted", 4)]
    cli("jobs", "retry", 1)
    assert outcomes(cli.rows("results", 1)) == outcomes(cli.rows("grade", "e.txt"))


def test_standard_input_extra_columns_and_each(cli):
    cli.store(*records(2))
    (result,) = cli.rows("grade", "-", stdin=f"id;pmids;Desk\n007;{FIRST};it's \\N\n".encode())
    assert (result["id"], result["extra"]) == ("007", {"Desk": "it's \\N"})
    assert len(cli.rows("grade", FIRST, FIRST + 1, "--each")) == 2
    assert [(row["name"], row["items"]) for row in cli.rows("collections", "list")] == [
        ("adhoc", 3)
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["bad.txt"], "line 2"),
        (["absent.csv"], "neither a file nor a PMID"),
        (["x" * 5000], "neither a file nor a PMID"),
        (["bad.txt", FIRST], "one evidence file"),
        (["bad.txt", "-o", "bad.txt"], "would overwrite"),
        ([FIRST, "--model", "nothing"], "no model"),
        ([FIRST, "--format", "yaml"], "no format"),
        ([FIRST, "-o", "nowhere/out.csv"], "no folder"),
        ([FIRST, "--collection", "\udcff"], "UTF-8"),
    ],
)
def test_wrong_use_is_explained_and_stores_nothing(cli, arguments, message):
    write("bad.txt", f"one {FIRST}\ntwo {FIRST} nonsense\n")
    assert message in cli("grade", *arguments, code=2).err
    assert cli.rows("collections", "list") == cli.rows("jobs", "list") == []


def test_deleting_a_collection_undoes_a_submission_but_guards_labels(cli):
    cli("grade", *EXAMPLE)
    cli("grade", *EXAMPLE, "--collection", "mistake")
    cli("labels", "set", "stroke", "B", "--collection", "mistake")
    assert "--with-labels" in cli("collections", "delete", "mistake", code=2).err
    said = cli("collections", "delete", "mistake", "--with-labels").err
    assert "9 items, 1 job, 1 decision" in said
    assert cli.sql("SELECT DISTINCT collection FROM reporting.grade_history") == [("evidence",)]


def test_the_python_interface_gives_what_the_command_gives(cli):
    results = evgrade.grade(EXAMPLE[0], records=EXAMPLE[2], offline=True)
    assert results == cli.rows("grade", *EXAMPLE) == list(evgrade.results(1))
    assert evgrade.import_records(EXAMPLE[2])["unchanged"] == 20
    assert evgrade.query("SELECT count(*) AS n FROM reporting.current_grades") == [{"n": 9}]
    with pytest.raises(evgrade.InputError):
        evgrade.grade(["nonsense"])


@needs_shared
def test_the_corpus_gets_the_same_grades_from_files_and_through_a_faulty_entrez(
    cli, entrez, new_database, monkeypatch
):
    from evgrade.pubmed.parsing.files import read_records

    evidence, cited = DATA / "sort/evidence.txt", DATA / "sort/pubmed.xml.gz"
    offline = cli.rows("grade", evidence, "--records", cited, "--offline")
    assert len(offline) == 858
    assert "not_found" not in {p["status"] for result in offline for p in result["publications"]}

    monkeypatch.setenv("EVGRADE_DATABASE_URL", new_database())
    monkeypatch.setenv("EVGRADE_ENTREZ_PATIENCE_SECONDS", "12")
    monkeypatch.setenv("NCBI_API_KEY", "invented")
    entrez.put(*read_records(cited))
    for first, second in zip(FAULTS[::2], FAULTS[1::2], strict=False):
        entrez.faults.extend([first, second, None])
    assert outcomes(cli.rows("grade", evidence)) == outcomes(offline)
    assert not entrez.faults
    entrez.requests.clear()
    cli("grade", evidence)
    assert entrez.requests == []
