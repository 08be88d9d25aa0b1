from dataclasses import replace

import pytest
from sqlalchemy import text

import evgrade
from evgrade.pubmed.ncbi.links import LinkName
from evgrade.pubmed.publication import RecordLink
from evgrade.services.watches import suggestions
from tests.support.commands import write
from tests.support.invented.records import invented
from tests.support.invented.trials import trial
from tests.support.records import import_file

CITED = invented(900000001, "case_report", title="Colchicine for gout: a case report.", year=2001)
LIKE = trial(900000011, "colchicine", "gout", year=2020)
LESS_LIKE = trial(900000012, "naproxen", "gout", year=2019)
UNLIKE = trial(900000013, "metformin", "diabetes", outcome="stroke", year=2018)


def item(workspace, *cited, stored=()):
    import_file(workspace, *cited, *stored)
    evgrade.grade([{"id": "gout", "pmids": [each.pmid for each in cited]}], offline=True)


def pmids(workspace, **options):
    return [each.pmid for each in suggestions.suggest(workspace, "gout", offline=True, **options)]


def test_stored_studies_are_ranked_and_the_item_stays_as_it_is(cli, entrez, workspace):
    retracted = replace(LIKE, pmid=900000014, publication_types=("Retracted Publication",))
    deleted, undated = replace(LIKE, pmid=900000015), replace(UNLIKE, pmid=900000016, year=None)
    protocol = invented(900000017, "protocol", title="Colchicine for gout: a protocol.", year=2000)
    item(workspace, CITED, stored=(UNLIKE, LESS_LIKE, LIKE, retracted, deleted, undated, protocol))
    cli.store(deletions=[deleted.pmid])
    kept = "SELECT * FROM reporting.current_grades, (SELECT count(*) FROM reporting.jobs) jobs"
    before = cli.sql(kept)

    rows = cli.rows("suggest", "gout", "--offline")
    order = [each.pmid for each in (LIKE, LESS_LIKE, UNLIKE, undated, protocol)]
    assert [row["pmid"] for row in rows] == order
    assert (rows[0]["title"], rows[0]["year"], rows[0]["design"]) == (LIKE.title, 2020, "rct")
    assert rows[0]["why"] == "shares the words colchicine, gout; SORT level 1, 1,200 patients"
    assert rows[1]["why"].startswith("shares the word gout;")
    assert [row["score"] for row in rows] == sorted((row["score"] for row in rows), reverse=True)
    assert evgrade.suggest("gout", offline=True) == rows
    assert pmids(workspace, since=2019) == order[:2]
    assert pmids(workspace, limit=3) == order[:3]
    assert str(LIKE.pmid) in cli("suggest", "gout", "--offline").out
    assert "No record qualifies" in cli("suggest", "gout", "--offline", "--since", 2999).err
    assert (cli.sql(kept), entrez.requests) == (before, [])

    added = [{"id": str(pmid), "pmids": [CITED.pmid, pmid]} for pmid in order]
    grades = [result["grade"] for result in evgrade.grade(added, offline=True)]
    assert [row["grade_if_added"] for row in rows] == grades
    assert grades[0] != grades[-1]


def test_newer_versions_lead_and_a_further_report_is_marked(workspace, monkeypatch):
    def review(pmid, year, **fields):
        return invented(pmid, "systematic_review", title=f"{pmid}.", year=year, **fields)

    cochrane = "10.1002/14651858.cd999999"
    cited = (
        review(900000021, 2010, doi=f"{cochrane}.pub2"),
        review(900000031, 2011),
        replace(LIKE, registry_ids=("NCT99999991",)),
    )
    stored = (
        review(900000022, 2016, doi=f"{cochrane}.pub3"),
        review(900000032, 2012, corrections=(RecordLink("UpdateOf", 900000031),)),
        review(900000033, 2014, corrections=(RecordLink("UpdateOf", 900000032),)),
        trial(900000041, "colchicine", "gout", year=2022, registry_ids=("NCT99999991",)),
        *(trial(900000051 + n, "colchicine", "gout", year=2023) for n in range(12)),
    )
    item(workspace, *cited, stored=stored)
    rows = {row["pmid"]: row for row in evgrade.suggest("gout", offline=True)}
    assert [(pmid, row["updates"]) for pmid, row in rows.items()][:3] == [
        (900000022, 900000021),
        (900000033, 900000031),
        (900000032, 900000031),
    ]
    assert [pmid for pmid, row in rows.items() if row["same_trial_as"]] == [900000041]
    assert f"further report of the trial in PMID {LIKE.pmid}" in rows[900000041]["why"]

    monkeypatch.setattr(suggestions, "_CANDIDATES", 0)  # as among very many records
    assert pmids(workspace, limit=2, since=2013) == [900000022, 900000033]


def test_among_many_records_the_titles_lead_to_the_right_ones(workspace, monkeypatch):
    others = [trial(900000100 + n, "metformin", "diabetes", year=2024) for n in range(30)]
    item(workspace, CITED, stored=(LIKE, *others, LESS_LIKE))
    monkeypatch.setattr(suggestions, "_CANDIDATES", 2)
    monkeypatch.setattr(suggestions, "_APPRAISED", 1)
    assert pmids(workspace, limit=2) == [LIKE.pmid, LESS_LIKE.pmid]
    with workspace.transaction() as connection:
        assert connection.scalar(text("SELECT count(*) FROM findings")) == 3
    assert len(set(pmids(workspace, limit=20))) == 20


def test_pubmed_adds_candidates_and_a_failing_source_is_noted(cli, entrez, workspace):
    update = trial(900000018, "rest", "sprains", year=2021)
    item(workspace, replace(CITED, corrections=(RecordLink("UpdateIn", update.pmid),)))
    entrez.put(LIKE, LESS_LIKE, UNLIKE, update)
    entrez.links[LinkName.SIMILAR] = {CITED.pmid: [LESS_LIKE.pmid, 900000999]}
    entrez.links[LinkName.CITING] = {CITED.pmid: [UNLIKE.pmid]}

    entrez.links_down = True
    finished = cli("suggest", "gout", "--format", "csv")
    assert "did not give similar and citing articles" in finished.err
    assert [line[:9] for line in finished.out.splitlines()[1:]] == ["900000018", "900000011"]

    entrez.links_down = False
    why = {row["pmid"]: row["why"] for row in cli.rows("suggest", "gout")}
    assert list(why) == [each.pmid for each in (update, LIKE, LESS_LIKE, UNLIKE)]
    assert "found by a search of PubMed" in why[LIKE.pmid]
    assert f"similar to PMID {CITED.pmid}" in why[LESS_LIKE.pmid]
    assert f"cites PMID {CITED.pmid}" in why[UNLIKE.pmid]


def test_wording_alone_will_do_and_wrong_requests_are_explained(cli, workspace):
    cli.store(LIKE, UNLIKE)
    items = write("a.csv", "id,pmids,question\ngout,900000999,Colchicine?\nbare,900000999,\n")
    cli("grade", items, "--offline")
    assert pmids(workspace) == [LIKE.pmid, UNLIKE.pmid]
    assert "no wording and no stored citation" in cli("suggest", "bare", "--offline", code=2).err
    assert "no item 'other'" in cli("suggest", "other", "--offline", code=2).err
    assert "four digits" in cli("suggest", "gout", "--since", 99, "--offline", code=2).err
    cli("grade", items, "--offline", "--collection", "b")
    assert "several collections (a, b)" in cli("suggest", "gout", "--offline", code=2).err
    assert pmids(workspace, collection="b") == [LIKE.pmid, UNLIKE.pmid]
    with pytest.raises(evgrade.InputError, match="whole number"):
        evgrade.suggest("gout", limit=0, offline=True)
