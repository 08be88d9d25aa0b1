"""The site stays usable while long writes are under way."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event

import pytest

from evgrade.services.grading.submission import ItemObjects, Submission, submit
from evgrade.web import app
from evgrade.web.dependencies import SLOW_TURNS, TURNS
from tests.support.api import answer, decide, item, refusal
from tests.support.commands import EXAMPLE
from tests.support.processes import until

_WAITING = """SELECT count(*) FROM pg_stat_activity
    WHERE datname = current_database() AND wait_event_type = 'Lock'"""


@contextmanager
def resubmitting(workspace, *items):
    """Keep a submission's transaction open during the block. Gives threads for other work."""
    written, finish = Event(), Event()

    def hold(*_):
        written.set()
        finish.wait()

    asked = Submission(ItemObjects(items), offline=True, collection="evidence", with_job=hold)
    with ThreadPoolExecutor(TURNS + 3) as pool:
        submitted = pool.submit(submit, workspace, asked, foreground=False)
        try:
            assert written.wait(60)
            yield pool
        finally:
            finish.set()
    submitted.result()


def waiting(workspace):
    with workspace.transaction() as connection:
        return connection.exec_driver_sql(_WAITING).scalar_one()


def test_a_grade_waits_for_a_resubmission_only_if_its_own_item_changes(cli, site, workspace):
    cli("grade", *EXAMPLE)
    ann = site.api("reviewer", "Ann")
    ann.timeout = 30
    stroke, knee = item(ann), item(ann, "knee")
    with resubmitting(workspace, {"id": "knee", "pmids": [900000101]}) as pool:
        late = [pool.submit(decide, ann, knee, "A") for _ in range(TURNS + 2)]
        until(lambda: waiting(workspace))
        assert answer(decide(ann, stroke, "B"))
        assert answer(ann.post(f"items/{stroke['item_id']}/undo", json={}))
        assert answer(site.client().get("/healthz")) == {"status": "ok"}
        assert not any(each.done() for each in late)
    assert all("changed since you saw it" in refusal(each.result(), 409) for each in late)


@pytest.mark.usefixtures("cli")
def test_the_health_check_fails_while_every_page_would_wait(site, workspace, monkeypatch):
    monkeypatch.setattr(app, "HEALTH_SECONDS", 0.2)
    viewer = site.api("viewer")
    with ThreadPoolExecutor(TURNS) as pool, workspace.transaction() as connection:
        connection.exec_driver_sql("LOCK collections")
        for _ in range(TURNS):
            pool.submit(viewer.get, "collections")
        until(lambda: waiting(workspace) == TURNS)
        assert "A page would wait" in refusal(site.client().get("/healthz"), 503)
    monkeypatch.setattr(app, "HEALTH_SECONDS", 30)
    assert answer(site.client().get("/healthz")) == {"status": "ok"}


def test_submissions_that_wait_for_another_leave_turns_for_pages(cli, site, workspace):
    cli("grade", *EXAMPLE)
    editor, knee = site.api("editor"), {"id": "knee", "pmids": [900000101]}
    body = {"collection": "evidence", "offline": True, "items": [knee]}
    with resubmitting(workspace, knee) as pool:
        late = [pool.submit(editor.post, "jobs", json=body) for _ in range(TURNS + 2)]
        until(lambda: waiting(workspace) >= SLOW_TURNS)
        assert item(editor)["id"] == "stroke"
        assert waiting(workspace) == SLOW_TURNS
    assert {each.result().status_code for each in late} == {202}
