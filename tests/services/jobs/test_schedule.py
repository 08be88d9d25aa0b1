from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evgrade.domain.errors import EvgradeError
from evgrade.pubmed.publication import RecordLink
from evgrade.services.jobs.nightly import run_if_due
from evgrade.services.jobs.schedule import latest_night
from evgrade.settings import Settings
from evgrade.store.database import Lock, run, try_lock
from evgrade.store.jobs import nights
from tests.support.commands import write
from tests.support.invented.evidence import FIRST, records
from tests.support.invented.records import invented

RUNS = "SELECT night::text, status, attempts FROM reporting.nightly_runs ORDER BY 1"


def night(day):
    return datetime(2026, 6, day, 3, tzinfo=UTC)


@given(
    st.sampled_from(["Europe/Berlin", "America/New_York", "Australia/Lord_Howe", "UTC"]),
    st.sampled_from([(3, 6), (3, 27), (4, 3), (10, 2), (10, 23), (10, 30)]),
    st.times().filter(lambda time: time.hour < 4),
)
def test_every_date_is_one_night_across_daylight_saving(zone, start, time):
    settings = Settings(time_zone=ZoneInfo(zone), nightly_time=time.replace(fold=0))
    ticks = [datetime(2026, *start, tzinfo=UTC) + timedelta(minutes=10 * n) for n in range(721)]
    seen = [latest_night(settings, tick) for tick in ticks]
    assert seen == sorted(seen)
    assert len(set(seen)) == (seen[-1] - seen[0]).days + 1 >= 5


def test_the_night_starts_at_the_local_time():
    settings = Settings(time_zone=ZoneInfo("Asia/Tokyo"), nightly_time="02:30")
    assert latest_night(settings, datetime(2026, 6, 1, 17, 29, tzinfo=UTC)) == date(2026, 6, 1)
    assert latest_night(settings, datetime(2026, 6, 1, 17, 30, tzinfo=UTC)) == date(2026, 6, 2)


def test_missed_nights_are_made_up_by_one_run(cli, workspace):
    ran = [bool(run_if_due(workspace, now=night(day))) for day in (1, 1, 5, 5, 4)]
    assert ran == [True, False, True, False, False]
    with try_lock(workspace.engine, Lock.NIGHTLY):
        assert run_if_due(workspace, now=night(6)) is None
    assert cli.sql(RUNS) == [("2026-06-01", "done", 1), ("2026-06-05", "done", 1)]


def test_a_run_that_died_is_tried_again(cli, workspace):
    with workspace.transaction() as connection:
        nights.begin(connection, night(1).date())
        run(connection, "UPDATE nightly_runs SET started_at = now() - interval '1 hour'")
    assert run_if_due(workspace, now=night(1))
    assert cli.sql(RUNS) == [("2026-06-01", "done", 2)]


@pytest.mark.parametrize("citation", [FIRST, f"PMID:{FIRST}"])
def test_a_retraction_reaches_an_item_that_was_labelled_and_never_graded(cli, entrez, citation):
    cli.store(*records(2))
    cli("labels", "import", write("l.csv", f"id,grade,pmids\nhit,A,{citation}\nok,A,{FIRST + 1}"))
    retracted = invented(FIRST, corrections=(RecordLink("RetractionIn", None),))
    entrez.put(retracted, records(2)[1])
    cli("refresh", "--older-than", 0)
    assert [(row["id"], row["human_grade"]) for row in cli.rows("review")] == [("hit", "A")]


def test_an_outage_at_night_is_recorded_and_deletes_nothing(cli, entrez, monkeypatch):
    monkeypatch.setenv("EVGRADE_REFRESH_DAYS", "0")
    cli.store(*records(1))
    cli("grade", FIRST)
    entrez.down = True
    assert "nothing was retrained" in cli("nightly", code=1).err
    assert cli.sql("SELECT status FROM reporting.nightly_runs") == [("failed",)]
    assert cli.sql("SELECT state FROM publications") == [("present",)]


@pytest.mark.parametrize(
    "name", ["EVGRADE_TIME_ZONE", "EVGRADE_NIGHTLY_TIME", "EVGRADE_CHUNK_SIZE"]
)
def test_a_wrong_setting_is_named(monkeypatch, name):
    from evgrade.settings import load_settings

    monkeypatch.setenv(name, "soon")
    with pytest.raises(EvgradeError, match=name):
        load_settings()
