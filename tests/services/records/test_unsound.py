"""Unsound records never count as sound evidence in silence."""

from dataclasses import replace

import psycopg

from tests.pubmed.titles import MARKED, SOUND
from tests.released import stored
from tests.support.invented.evidence import FIRST
from tests.support.invented.records import invented
from tests.support.records import store_and_grade


def test_trials_retracted_by_title_alone_are_no_evidence(workspace):
    trials = [replace(invented(FIRST + n), title=title) for n, title in enumerate(MARKED[:5])]
    result = store_and_grade(workspace, *trials)
    assert {each["status"] for each in result["publications"]} == {"retracted"}
    assert result["grade"] is None
    assert "retracted citation" in result["review_causes"]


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
    assert "out of date" in cli("review").err
    cli("refresh", "--older-than", 36_500)
    assert cli.sql(counted) == [(False,)]
