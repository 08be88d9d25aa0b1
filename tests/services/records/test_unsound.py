"""Unsound records never count as sound evidence in silence."""

from dataclasses import replace
from pathlib import Path

import psycopg
import pytest

import evgrade
from evgrade.pubmed.publication import Deletion
from tests.pubmed.titles import MARKED, SOUND
from tests.released import stored
from tests.support.invented.evidence import FIRST, records
from tests.support.invented.records import invented, to_xml


def graded(cli, *cited):
    cli.store(*cited)
    (result,) = cli.rows("grade", *(each.pmid for each in cited), "--offline")
    return result


def test_trials_retracted_by_title_alone_are_no_evidence(cli):
    trials = [replace(invented(FIRST + n), title=title) for n, title in enumerate(MARKED[:5])]
    result = graded(cli, *trials)
    assert {each["status"] for each in result["publications"]} == {"retracted"}
    assert result["grade"] is None
    assert "retracted citation" in result["review_causes"]


@pytest.mark.parametrize("how", ["retracted", "deleted"])
def test_a_grade_that_still_counts_a_withdrawn_record_is_told_of_until_regraded(cli, how, caplog):
    first, second = records(2)
    cli.store(first := replace(first, doi="10.5555/first"), second)
    cli("grade", first.doi if how == "retracted" else first.pmid, second.pmid, "--offline")
    cli("grade", second.pmid, "--offline", "--collection", "sound")
    if how == "retracted":
        Path("news.xml").write_bytes(to_xml([replace(first, title=MARKED[0])]))
    else:
        Path("news.xml").write_bytes(to_xml([], [Deletion(first.pmid)]))
    warning = "1 item still counts a retracted or deleted record"
    assert warning in cli("import", "news.xml").err
    evgrade.import_records("news.xml")
    assert warning in caplog.text
    said = cli("review").err
    assert warning in said
    assert warning not in cli("review", "--collection", "sound").err
    cli(*said.split("`")[1].split()[1:])
    assert warning not in cli("review").err


def test_an_upgrade_reads_the_titles_that_are_already_stored(cli, new_database, monkeypatch):
    monkeypatch.setenv("EVGRADE_DATABASE_URL", url := new_database("template0"))
    stored.restore(url)
    with psycopg.connect(url) as connection:
        sound = """SELECT revision_id FROM publications WHERE state = 'present'
            ORDER BY pmid IN (SELECT pmid FROM current_citations) DESC, pmid"""
        (cited,) = connection.execute(sound).fetchone()
        retitle = "UPDATE publication_revisions SET title = %s WHERE id = %s RETURNING pmid"
        (pmid,) = connection.execute(retitle, (MARKED[0], cited)).fetchone()
        for number, title in enumerate(MARKED + SOUND, FIRST + 90_000):
            connection.execute(
                """WITH copied AS (INSERT INTO publication_revisions OVERRIDING USER VALUE
                    SELECT (jsonb_populate_record(r, jsonb_build_object('pmid', %(pmid)s,
                        'title', %(title)s::text, 'content_hash', %(pmid)s::text))).*
                    FROM publication_revisions r WHERE id = %(id)s RETURNING pmid, id)
                INSERT INTO publications (pmid, state, revision_id)
                SELECT pmid, 'present', id FROM copied""",
                {"pmid": number, "title": title, "id": cited},
            )
    cli("db", "upgrade")
    marked = f"""SELECT title FROM publications p JOIN publication_revisions r ON r.id = revision_id
        WHERE state = 'retracted' AND p.pmid >= {FIRST + 90_000} ORDER BY p.pmid"""
    assert [title for (title,) in cli.sql(marked)] == list(MARKED)
    counted = (
        f"SELECT DISTINCT still_counted FROM reporting.retracted_citations WHERE pmid = {pmid}"
    )
    assert cli.sql(counted) == [(True,)]
    assert "a retracted or deleted record" in cli("review").err
    cli("refresh", "--older-than", 36_500)
    assert cli.sql(counted) == [(False,)]
