"""Seeded mixtures of everything that can befall an item, each step checked against a plain model.

`--sequences N` runs more of them.
"""

import io
import itertools
import random
from collections import Counter
from contextlib import nullcontext
from dataclasses import replace
from datetime import date, timedelta

import pytest
from sqlalchemy import text

from evgrade.domain.errors import Conflict, InputError, NotFound
from evgrade.domain.grading.item_views import ItemQuery
from evgrade.domain.review.causes import ReviewCause
from evgrade.domain.review.decisions import Decider
from evgrade.inputs.files import NamedStream
from evgrade.services.findings import corrections
from evgrade.services.grading import (
    collections,
    item_details,
    item_lists,
    regrading,
    reporting,
    submission,
)
from evgrade.services.grading.foreground import run_in_foreground
from evgrade.services.grading.results import stream_current, stream_results
from evgrade.services.jobs import jobs
from evgrade.services.models import registry
from evgrade.services.records.importing import import_records
from evgrade.services.review import decisions, two_reviewers
from evgrade.services.review.label_import import import_labels
from evgrade.services.review.queue import awaiting_review
from evgrade.services.watches.study_decisions import decide_study
from evgrade.store.review import history, labels
from tests.support.invented.records import invented, to_xml
from tests.support.principles import PlainItem

STEPS = 50
KINDS = {990_000_001: "rct", 990_000_002: "cohort", 990_000_003: "narrative_review"}
CITED = [frozenset(pair) for pair in itertools.combinations(KINDS, 2)]
ADVICE = ("Give zorvastin.", "Do not give zorvastin.")
MODELS = ("sort-rules", "starter")
EDITOR, PEOPLE = "eve", ("ann", "bo", "cy", "eve")
OUT_OF_DATE = "grade out of date"


def refused_if(condition, error=Conflict):
    return pytest.raises(error) if condition else nullcontext()


def person(name, chance=None):
    return Decider(chance.choice([name, name.upper()]) if chance else name, True, name == EDITOR)


def changed_pmids(result):
    """What an output says is out of date. Its list and its review cause must agree."""
    pmids = {change[0] for change in result.out_of_date}
    assert (OUT_OF_DATE in result.review_causes) == bool(pmids)
    return pmids


class World:
    """The real thing and the plain model, side by side. A step gives its outcome, if any."""

    def __init__(self, workspace, folder):
        self.workspace, self.folder = workspace, folder
        self.withdrawn, self.corrections, self.corrected = {}, Counter(), set()
        self.active, self.numbers, self.today = MODELS[0], itertools.count(1), date.today()
        self.last_job = 0
        self._forget_items()
        self._store(*KINDS)
        self._do(registry.promote, self.active)

    def _forget_items(self):
        self.items, self.views, self.filled, self.late, self.reasons = {}, [], [], [], []
        self.jobs = {}  # each one's model, and its items' citations
        self.finished = {}  # the records as each job found them
        self.two = False

    # Grading

    def submit(self, chance):
        given, job = self._submit(chance, None)
        for name, (cited, advice) in given.items():
            item = self.items.setdefault(name, PlainItem(cited, advice))
            item.cite(cited)
            item.advice = advice
            item.requests.append(job)
        return self._run_now_or_later(chance, job)

    def dry_run(self, chance):
        given, job = self._submit(chance, next(m for m in MODELS if m != self.active))
        for name, (cited, advice) in given.items():
            self.items.setdefault(name, PlainItem(cited, advice))
        return self._run_now_or_later(chance, job)

    def regrade(self, chance):
        regrading.create_regrading_jobs(
            self.workspace, "c", only_changed=False, offline=True, foreground=True
        )
        (job,) = self._note_regrades()
        return self._run_now_or_later(chance, job)

    def finish_late(self, chance):
        return self._run(self.late.pop(chance.randrange(len(self.late)))) if self.late else None

    def cancel(self, _):
        if self.late:
            self._do(jobs.cancel, self.late.pop())
            return "cancelled regrade" if self._out_of_date() else "cancelled"
        return None

    def catch_up(self, _):
        """What was cancelled or lost is taken up again, so that nothing stays out of date."""
        while self.late:
            self._run(self.late.pop())
        behind = self._out_of_date()
        regrading.regrade_out_of_date(self.workspace)
        self._note_regrades()
        assert not self._out_of_date()
        return "caught up" if behind else "up to date"

    def promote(self, chance):
        self.active = chance.choice(MODELS)
        self._do(registry.promote, self.active)
        return "promoted"

    def delete(self, chance):
        with_labels = chance.random() < 0.3
        with refused_if(not with_labels and any(item.steps for item in self.items.values())):
            self._do(collections.delete_collection, "c", with_labels=with_labels)
            self._forget_items()
            return "deleted"
        return "deletion refused"

    # Records and findings

    def withdraw_or_reinstate(self, chance):
        pmid = chance.choice(list(self.withdrawn or KINDS))
        if self.withdrawn.pop(pmid, None):
            self._store(pmid)
            outcome = "reinstated"
        else:
            outcome = self.withdrawn[pmid] = chance.choice(["retracted", "record deleted"])
            deleted = [pmid] * (outcome != "retracted")
            self._store(*{pmid} - {*deleted}, retracted=True, deleted=deleted)
        return self._after_a_change(chance, outcome)

    def import_undated(self, _):
        self._store(*KINDS, dated=False)
        return "undated over a withdrawal" if self.withdrawn else "undated"

    def correct(self, chance):
        pmid = chance.choice([pmid for pmid in KINDS if pmid not in self.withdrawn])
        withdraws = pmid in self.corrected and chance.random() < 0.5
        level = None if withdraws else chance.choice("123")
        asked = corrections.CorrectionRequest(pmid, "level", level, "m")
        try:
            corrections.correct(self.workspace, asked)
        except InputError:  # it has that level already
            corrections.correct(self.workspace, replace(asked, value=str(int(level) % 3 + 1)))
        self.corrections[pmid] += 1
        self.corrected = self.corrected - {pmid} if withdraws else self.corrected | {pmid}
        return self._after_a_change(chance, "corrected")

    def _after_a_change(self, chance, outcome):
        """The regrade is done at once, queued, or lost with its process."""
        if (at_once := chance.choice([99, 0, 0, None])) is not None:
            regrading.regrade_out_of_date(self.workspace, at_once=at_once)
            self.late += self._note_regrades()
        return outcome

    # Decisions

    def switch_reviewers(self, _):
        self.two = not self.two
        self._do(two_reviewers.set_two_reviewers, "c", self.two)
        waiting = any(item.held for item in self.items.values())
        for item in self.items.values():
            item.release(self._sight(item))
        return "released" if waiting else "switched"

    def look(self, chance):
        """A sheet is made, or a page is opened."""
        name, by = chance.choice(list(self.items)), chance.choice(PEOPLE)
        item, real = self.items[name], self._real()[name]
        token = real.seen_by(person(by)).token
        self.views.append((name, by, token, self._sight(item), item.held_by(by)))
        return "looked"

    def decide_afresh(self, chance):
        self.look(chance)
        return self._decide(chance, *self.views[-1])

    def decide_on_an_old_page(self, chance):
        return self._decide(chance, *chance.choice(self.views[-3:])) if self.views else None

    def _decide(self, chance, name, by, token, saw, saw_held):
        item, grade = self.items[name], chance.choice([*"AABC", None])
        now, held, editor = self._sight(item), item.held_by(by), by == EDITOR
        stale = saw != now or (held and (not saw_held or held.number > saw_held.number))
        barred = not editor and (item.disputed or (self.two and not grade))
        why = f"reason {next(self.numbers)}"
        with refused_if(stale or barred or not (grade or item.shown)):
            options = {"collection": "c", "by": person(by, chance), "why": why, "seen": token}
            _, result = self._do(decisions.set_label, name, grade, **options)
            outcome = "label withdrawn"
            if grade:
                outcome = item.give(grade, by, saw, now, editor=editor, two=self.two)
            else:
                item.withdraw(by, now)
            item.steps[-1].decision_id = result.decision_id
            self.reasons.append((name, by, why))
            return outcome
        return "page refused" if stale else "not allowed"

    def fill_in_a_sheet(self, chance):
        if not self.views:
            return None
        name, _, token, saw, _ = chance.choice(self.views[-3:])
        self.filled.append((name, token, saw, chance.choice("ABC"), f"reader {next(self.numbers)}"))
        return self._import(*self.filled[-1])

    def import_a_sheet_again(self, chance):
        return self._import(*chance.choice(self.filled)) if self.filled else None

    def _import(self, name, token, saw, grade, by):
        sheet = f"collection,id,decision,by,seen\nc,{name},{grade},{by},{token}\n"
        file = NamedStream(io.BytesIO(sheet.encode()), "sheet.csv")
        counts = self._do(import_labels, file, collection=None, by=Decider("clerk"), why=None)
        item = self.items[name]
        now = self._sight(item)
        if any(each.by == by for each in item.labels) or (item.held_by(by) and saw == now):
            outcome = "repeated"
        elif (saw.cited, saw.corrections) != (now.cited, now.corrections):
            outcome = "outdated"
        else:
            outcome = item.give(grade, by, saw, now, editor=True, two=self.two)
        assert counts.recorded == (outcome not in ("repeated", "outdated"))
        return f"row {outcome}"

    def decide_a_study(self, chance):
        name, pmid = chance.choice(list(self.items)), chance.choice(list(KINDS))
        item, accept = self.items[name], chance.random() < 0.7
        pmid = min(KINDS.keys() - item.cited, default=pmid)
        by, cited = EDITOR if accept else chance.choice(PEOPLE), pmid in item.cited
        with refused_if(cited or pmid in self.withdrawn, Conflict if cited else NotFound):
            done = decide_study(self.workspace, name, pmid, accept=accept, by=person(by, chance))
            assert done.label_set_aside == (item.label.grade if accept and item.label else None)
            item.decide_study(pmid, by, accept)
            item.steps[-1].decision_id = done.decision_id
            self._note_regrades()
            return "accepted" if accept else "dismissed"
        return "study refused"

    def undo(self, chance):
        name = chance.choice(list(self.items))
        item = self.items[name]
        if not (steps := [step for step in item.steps if step.by in PEOPLE]):
            return None
        meant = chance.choice([*steps[-2:], steps[-1]])
        decision_id, step = chance.choice([meant.decision_id, None]), item.undoable(meant.by)
        with refused_if(not step or (decision_id and step is not meant)):
            decisions.undo(self.workspace, name, decision_id, by=person(meant.by, chance))
            item.undo(step)
            self._note_regrades()
            return f"{step.kind} undone"
        return "undo refused"

    # Checks

    def check(self):
        current = {row.item_id: row for row in self._rows("SELECT * FROM reporting.current_grades")}
        assert current.keys() == self.items.keys()
        if current:
            self._check_decisions(current)
            self._check_outputs(current)
        # What is kept for quick reading agrees with all that.
        mix = self._rows("SELECT grade, sum(items) FROM reporting.grade_mix GROUP BY 1")
        assert dict(mix) == Counter(row.grade for row in current.values() if row.job_id)
        waiting = {name for name, row in current.items() if row.needs_review}
        kept = "SELECT name FROM item_states JOIN items ON id = item_id WHERE needs_review"
        assert {name for (name,) in self._rows(kept)} == waiting
        tallied = self._rows("SELECT coalesce(sum(items), 0) FROM tallies WHERE needs_review")
        assert tallied == [(len(waiting),)]

    def _check_decisions(self, current):
        past = self._rows("SELECT * FROM reporting.label_history ORDER BY labelled_at")
        for name, item in self.items.items():
            row, label = current[name], item.label
            kept = [(e.human_grade, e.labelled_by.lower()) for e in past if e.item_id == name]
            assert kept == [(each.grade, each.by) for each in item.labels]
            shown = row.human_grade and (row.human_grade, row.labelled_by.lower())
            assert shown == (label and label[1:3])
            causes = {each for each in row.review_causes if "label" in each or "reviewer" in each}
            assert causes == item.causes(self.withdrawn.keys())
            assert row.recommendation == item.advice

        real = self._real()
        for name, by, why in self.reasons:
            assert why in {entry.why for entry in real[name].visible_to(person(by))}
        for item in real.values():
            assert not set(map(id, item.waiting)) & set(map(id, item.visible_to(person("other"))))
        learned = {each.name: each.grade for each in self._do(labels.labelled_items)}
        sound = {n: i.label.grade for n, i in self.items.items() if i.label and not i.disputed}
        assert learned == sound
        pairs = [item.independent_pair for item in self.items.values() if item.independent_pair]
        measured = self._do(two_reviewers.agreement, "c")[0]
        assert (measured.items, measured.agreed) == (len(pairs), sum(a == b for a, b in pairs))

    def _check_outputs(self, current):
        """Every output of a result is current, or names just the studies that have changed."""
        behind, ids = self._out_of_date(), [each.item_id for each in self._real().values()]
        results = self._rows("SELECT * FROM reporting.grade_history")
        graded = {(row.item_id, row.job_id): row.model_grade for row in results}
        for name, item in self.items.items():
            row, job = current[name], item.current_job(self.finished)
            assert (row.job_id, row.model) == (job, job and self.jobs[job][0])
            assert row.model_grade == graded.get((name, job))
            assert row.grade == (row.human_grade or row.model_grade)
            assert {each["pmid"] for each in row.out_of_date or ()} == behind.get(name, set())
            assert (OUT_OF_DATE in row.review_causes) == (name in behind)
        for row in results:
            said = {each["pmid"] for each in row.out_of_date}
            assert said == self._changed_since(row.job_id, row.item_id)

        with self.workspace.transaction() as connection:
            listed = item_lists.list_items(connection, ItemQuery("c")).items
            filtered = item_lists.list_items(connection, ItemQuery(cause=ReviewCause.OUT_OF_DATE))
            outputs = [
                [item_details.get_item(connection, item_id).result for item_id in ids],
                list(awaiting_review(connection, "c", None)),
            ]
            assert bool(regrading.out_of_date_warning(connection)) == bool(behind)
            recent = [jobs.get(connection, job) for job in list(self.finished)[-3:]]
        assert {e.name: pmids for e in listed if (pmids := changed_pmids(e))} == behind
        assert {each.name for each in filtered.items} == behind.keys()
        for output in (*outputs, stream_current(self.workspace, ids)):
            assert {e.id: pmids for e in output if (pmids := changed_pmids(e))} == behind
        for job in recent:
            for result in stream_results(self.workspace, job):
                assert changed_pmids(result) == self._changed_since(job.id, result.id)
                gone = {e.pmid for e in result.citations if e.status in ("retracted", "deleted")}
                cited = {entry.pmid for entry in result.citations}
                assert gone ^ (cited & self.withdrawn.keys()) <= changed_pmids(result)

    def download(self, _):
        for name in ("report.html", "results.csv"):
            path, subject = self.folder / name, reporting.CurrentItems("c")
            reporting.write_download(self.workspace, subject, reporting.DOWNLOADS[name], path)
            assert (OUT_OF_DATE in path.read_text().lower()) == bool(self._out_of_date())
        return "downloaded out of date" if self._out_of_date() else "downloaded"

    # The model's side of grading

    def _records(self):
        """All of each record that bears on a grade."""
        corrected = {pmid: self.corrections[pmid] for pmid in self.corrected}
        return {pmid: self.withdrawn.get(pmid) or corrected.get(pmid) for pmid in KINDS}

    def _changed_since(self, job, name):
        then, now = self.finished[job], self._records()
        return {pmid for pmid in self.jobs[job][1][name] if then[pmid] != now[pmid]}

    def _out_of_date(self):
        jobs = {name: item.current_job(self.finished) for name, item in self.items.items()}
        return {
            n: pmids for n, job in jobs.items() if job and (pmids := self._changed_since(job, n))
        }

    def _note_regrades(self):
        """Take note of the jobs that a service has just made, and give those not yet done."""
        made = f"""SELECT j.id, array_agg(name), finished_at FROM jobs j
            JOIN job_items ON job_id = j.id JOIN items i ON i.id = item_id
            WHERE j.id > {self.last_job} GROUP BY j.id ORDER BY j.id"""
        waiting = []
        for job, names, finished in self._rows(made):
            self.last_job = job
            self.jobs[job] = self.active, {name: self.items[name].cited for name in names}
            for name in names:
                self.items[name].requests.append(job)
            if finished:
                self.finished[job] = self._records()
            else:
                waiting.append(job)
        return waiting

    def _submit(self, chance, model):
        given = {}
        for name in chance.sample(["one", "two"], chance.randint(1, 2)):
            old = self.items.get(name)
            cited = old.cited if old and chance.random() < 0.5 else chance.choice(CITED)
            advice = old.advice if old and chance.random() < 0.7 else chance.choice(ADVICE)
            given[name] = cited, advice
        objects = [
            {"id": name, "pmids": chance.sample(sorted(cited), len(cited))}
            | {"recommendation": advice, "grade": chance.choice("ABC")}
            for name, (cited, advice) in given.items()
        ]
        asked = submission.Submission(
            submission.ItemObjects(objects), offline=True, collection="c", model=model
        )
        job = self.last_job = submission.submit(self.workspace, asked, foreground=True)
        self.jobs[job] = self.active, {name: cited for name, (cited, _) in given.items()}
        return given, job

    def _run_now_or_later(self, chance, job):
        if chance.random() < 0.6:
            return self._run(job)
        self.late.append(job)
        return "queued"

    def _run(self, job):
        assert not run_in_foreground(self.workspace, job).pending
        overtaken = any(later > job for later in self.finished)
        self.finished[job] = self._records()
        return "finished late" if overtaken else "finished"

    def _store(self, *pmids, retracted=False, dated=True, deleted=()):
        self.today += timedelta(days=1)
        records = [invented(p, KINDS[p], revised=self.today if dated else None) for p in pmids]
        if retracted:
            records = [replace(e, publication_types=("Retracted Publication",)) for e in records]
        (path := self.folder / "records.xml").write_bytes(to_xml(records, deleted))
        import_records(self.workspace, [path])

    def _sight(self, item):
        return item.sight(frozenset(self.withdrawn), self.corrections)

    def _real(self):
        ids = [item_id for (item_id,) in self._rows("SELECT id FROM items")]
        return {item.name: item for item in self._do(history.load_items, ids).values()}

    def _do(self, service, *arguments, **options):
        with self.workspace.transaction() as connection:
            return service(connection, *arguments, **options)

    def _rows(self, query):
        return self._do(lambda connection: connection.execute(text(query)).all())


WEIGHTS = {
    World.submit: 5,
    World.dry_run: 1,
    World.regrade: 1,
    World.finish_late: 2,
    World.cancel: 3,
    World.catch_up: 2,
    World.promote: 1,
    World.delete: 1,
    World.download: 1,
    World.withdraw_or_reinstate: 4,
    World.import_undated: 2,
    World.correct: 2,
    World.switch_reviewers: 2,
    World.look: 2,
    World.decide_afresh: 20,
    World.decide_on_an_old_page: 3,
    World.fill_in_a_sheet: 5,
    World.import_a_sheet_again: 2,
    World.decide_a_study: 4,
    World.undo: 8,
}
COMMON = {"settled", "paired", "page refused", "label undone", "retracted", "accepted", "corrected"}
RARE = {
    *(
        "caught up",
        "reinstated",
    ),
    *("sent back to an editor", "held again", "released", "held undone", "accept undone"),
    *("row disagreed", "row outdated", "row repeated", "deletion refused", "finished late"),
    *("record deleted", "undated over a withdrawal", "cancelled regrade", "downloaded out of date"),
}


def test_no_sequence_of_steps_hides_an_outdated_grade_or_misapplies_a_decision(
    workspace, tmp_path, request
):
    world, outcomes = World(workspace, tmp_path), Counter()
    sequences = request.config.getoption("--sequences")
    for seed in range(sequences):
        chance = random.Random(seed)
        # Each sequence favours some steps, which reaches states that an even mixture seldom does.
        weights = [weight * chance.choice([0.3, 1, 3]) for weight in WEIGHTS.values()]
        for step in [World.switch_reviewers, *chance.choices(list(WEIGHTS), weights, k=STEPS - 1)]:
            print(f"seed {seed}: {step.__name__}", end=": ")
            outcome = (world.items and step(world, chance)) or world.submit(chance)
            print(outcome)
            world.check()
            outcomes[outcome] += 1
    print(dict(outcomes))
    assert outcomes.keys() >= (COMMON | RARE if sequences >= 25 else COMMON)
