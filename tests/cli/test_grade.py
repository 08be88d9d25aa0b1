from dataclasses import replace

import pytest

import evgrade
from evgrade.pubmed.publication import Deletion
from evgrade.services.grading.engine import GradingEngine
from tests.support.commands import EXAMPLE, write
from tests.support.entrez import FAULTS
from tests.support.invented.evidence import FIRST, evidence_file, outcomes, records
from tests.support.invented.records import invented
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


def test_every_citation_is_accounted_for(cli, entrez):
    trial, bare = invented(FIRST, doi="10.5555/Trial"), invented(FIRST + 1, sections=())
    retracted = invented(FIRST + 2, publication_types=("Retracted Publication",))
    entrez.put(trial, bare, retracted, invented(FIRST + 3, "protocol"))
    cli.store(invented(FIRST + 4), deletions=[Deletion(FIRST + 4)])
    cited = [*range(FIRST, FIRST + 6), "10.5555/TRIAL", "10.5555/unknown"]
    (result,) = cli.rows("grade", *cited)
    assert [(p["status"], p.get("cause") or p.get("warning")) for p in result["publications"]] == [
        ("used", None),
        ("used", "no abstract"),
        ("retracted", None),
        ("excluded", "protocol"),
        ("deleted", None),
        ("not_found", None),
        ("excluded", "cited twice"),
        ("unresolved", None),
    ]
    causes = {"evidence without an abstract", "retracted citation", "missing citation"}
    assert causes <= set(result["review_causes"])
    assert result["probabilities"] == cli.rows("grade", FIRST, FIRST + 1)[0]["probabilities"]
    entrez.requests.clear()
    assert cli.rows("grade", *cited) == [result]
    assert entrez.requests == []


def test_an_item_with_nothing_usable_is_ungradable(cli):
    results = cli.rows("grade", write("e.csv", f"id,pmids\nlost,{FIRST}\nempty,\n"))
    assert [(r["status"], r["grade"], r["reason"]) for r in results] == [
        ("ungradable", None, "No usable evidence (1 not found)"),
        ("ungradable", None, "No usable evidence (no citations)"),
    ]


def test_offline_asks_nothing_and_remembers_no_absence(cli, entrez):
    entrez.put(*records(1))
    finished = cli("grade", FIRST, "10.5555/x", "--offline")
    assert "2 citations had no stored record" in finished.err
    assert entrez.requests == []
    assert cli.rows("grade", FIRST)[0]["status"] == "graded"


def test_an_outage_fails_only_the_items_that_it_touches_and_can_be_retried(
    cli, entrez, monkeypatch
):
    stored, *remote = records(3)
    cli.store(stored)
    entrez.put(*remote)
    entrez.down = True
    monkeypatch.setenv("EVGRADE_CHUNK_SIZE", "1")
    write("e.txt", f"part {FIRST} {FIRST + 1}\nwhole {FIRST}\nlater {FIRST + 2}\n")
    part, whole, later = cli.rows("grade", "e.txt", code=1)
    assert [r["status"] for r in (part, whole, later)] == ["failed", "graded", "failed"]
    assert [entry["status"] for entry in part["publications"]] == ["used", "failed"]
    assert "Could not get records" in part["error"]
    assert "--offline" in cli("jobs", "show", 1).out
    [asked] = {tuple(request.ids) for request in entrez.requests}  # whichever chunk came first
    assert asked in ((FIRST + 1,), (FIRST + 2,))
    assert [row[1] for row in cli.sql(CURRENT)] == ["failed", "failed", "graded"]
    entrez.down = False
    assert "3 graded" in cli("jobs", "retry", 1).err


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


def test_resubmitting_duplicates_nothing_and_reports_changed_items(cli):
    cli.store(*records(3))
    cli("grade", write("e.txt", f"same {FIRST} {FIRST + 1}\nother {FIRST}\n"))
    write("e.txt", f"same {FIRST + 1} PMID:{FIRST}\nother {FIRST + 2}\n")
    assert "1 item changed in e" in cli("grade", "e.txt").err
    revisions = "SELECT item_id, revision FROM reporting.current_grades ORDER BY 1"
    assert cli.sql(revisions) == [("other", 2), ("same", 1)]
    assert cli.rows("results", 1)[1]["publications"][0]["pmid"] == FIRST


def test_a_dry_run_with_another_model_replaces_nothing(cli):
    cli("grade", *EXAMPLE)
    before = cli.sql(CURRENT)
    assert cli.rows("grade", *EXAMPLE, "--model", "sort-rules")[0]["model"] == "sort-rules"
    cli("models", "promote", "sort-rules")
    assert cli.sql(CURRENT) == before
    cli("regrade", "--offline")
    assert {row[3] for row in cli.sql(CURRENT)} == {"sort-rules"}


def test_the_record_that_a_prediction_saw_stays_readable(cli):
    cli.store(record := invented(FIRST, title="As it was"))
    cli("grade", FIRST)
    cli.store(replace(record, title="As it is"))
    seen = "SELECT title, design FROM reporting.item_publications"
    assert cli.sql(seen) == [("As it was", "rct")]
    cli("regrade", "--changed")
    assert cli.sql(seen) == [("As it is", "rct")]
    assert "nothing to regrade" in cli("regrade", "--changed").err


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
    assert "9 items, 1 job, 1 label" in cli("collections", "delete", "mistake", "--with-labels").err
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
