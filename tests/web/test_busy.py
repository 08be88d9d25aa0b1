"""The site stays usable while long writes are under way."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from io import BytesIO
from threading import Event

import pytest

from evgrade.domain.review.decisions import Decider
from evgrade.inputs.files import NamedStream
from evgrade.services.grading.submission import ItemObjects, Submission, submit
from evgrade.services.review.certainty import judge_domain
from evgrade.services.review.citations import set_excluded
from evgrade.services.review.decisions import undo
from evgrade.services.review.label_import import import_labels
from evgrade.services.watches.study_decisions import decide_study
from evgrade.store.jobs import jobs
from evgrade.web import app
from evgrade.web.dependencies import SLOW_TURNS, TURNS
from tests.support.api import answer, decide, item, refusal
from tests.support.commands import EXAMPLE, write
from tests.support.invented.evidence import FIRST, records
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


def test_no_kind_of_decision_waits_for_a_resubmission_of_other_items(cli, site, workspace):
    cli.store(*records(3))
    rows = f"id,pmids\nstroke,{FIRST} {FIRST + 1}\nhip,{FIRST}\nknee,{FIRST}\n"
    cli("grade", write("evidence.csv", rows), "--offline", "--scale", "grade")
    ann = Decider("Ann")

    def decide_in_every_way():
        judge_domain(workspace, "stroke", "imprecision", "serious", by=ann)
        excluded = set_excluded(workspace, "stroke", FIRST, exclude=True, by=ann)
        assert excluded.after.citations[0].status == "excluded"
        undo(workspace, "stroke", None, by=ann)
        assert decide_study(workspace, "stroke", FIRST + 2, accept=True, by=ann).grade
        assert import_sheet(workspace, "stroke", "hip").recorded == 2

    with resubmitting(workspace, {"id": "knee", "pmids": [FIRST + 1]}) as pool:
        pool.submit(decide_in_every_way).result(30)
    now = item(site.api("viewer"))
    assert (now["human_grade"], len(now["publications"]), now["out_of_date"]) == ("C", 3, [])


def import_sheet(workspace, *names):
    """Grade items C, as their first revisions or else as they are."""
    rows = "".join(f"{name},C,{'' if name == 'stroke' else 1}\n" for name in names)
    file = NamedStream(BytesIO(f"id,decision,revision\n{rows}".encode()), "sheet.csv")
    with workspace.transaction() as connection:
        return import_labels(connection, file, collection="evidence", by=Decider("Bo"), why=None)


def test_a_sheet_waits_for_its_changing_item_without_holding_the_others(cli, site, workspace):
    cli.store(*records(2))
    cli("grade", write("evidence.csv", f"id,pmids\nhip,{FIRST}\nknee,{FIRST}\n"), "--offline")
    with resubmitting(workspace, {"id": "knee", "pmids": [FIRST + 1]}) as pool:
        imported = pool.submit(import_sheet, workspace, "hip", "knee")
        until(lambda: waiting(workspace))
        assert cli.sql("SELECT name FROM items FOR NO KEY UPDATE SKIP LOCKED") == [("hip",)]
    assert (imported.result().recorded, imported.result().outdated) == (1, 1)


@pytest.mark.parametrize("foreground", [True, False])
def test_a_submission_still_counts_for_an_item_that_was_regraded_meanwhile(
    cli, workspace, monkeypatch, foreground
):
    cli.store(*records(2))
    cited = [FIRST, FIRST + 1]
    cli("grade", write("evidence.csv", f"id,pmids\nhip,{FIRST} {FIRST + 1}\n"), "--offline")
    create = jobs.create

    def decide_once_it_is_numbered(*arguments):
        monkeypatch.setattr(jobs, "create", create)
        job_id = create(*arguments)
        set_excluded(workspace, "hip", FIRST, exclude=True, by=Decider("Ann"))
        return job_id

    monkeypatch.setattr(jobs, "create", decide_once_it_is_numbered)
    reworded = ItemObjects([{"id": "hip", "pmids": cited, "recommendation": "Offer velmarin."}])
    submit(
        workspace, Submission(reworded, offline=True, collection="evidence"), foreground=foreground
    )
    claims = cli.sql("SELECT job_id, claim FROM job_items WHERE job_id > 1 ORDER BY 1")
    assert claims == [(2, "Offer velmarin."), (3, None), (4, "Offer velmarin.")]
    if foreground:
        assert cli.sql("SELECT job_id, support IS NULL FROM item_states") == [(4, False)]
    else:
        assert cli.sql("SELECT job_id FROM chunks ORDER BY 1") == [(2,), (4,)]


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
