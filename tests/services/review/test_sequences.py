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

from evgrade.domain.errors import Conflict
from evgrade.domain.review.decisions import Decider
from evgrade.inputs.files import NamedStream
from evgrade.services.findings import corrections
from evgrade.services.grading import collections, regrading, submission
from evgrade.services.grading.foreground import run_in_foreground
from evgrade.services.models import registry
from evgrade.services.records.importing import import_records
from evgrade.services.review.decisions import set_label
from evgrade.services.review.label_import import import_labels
from evgrade.store.grading.items import find_named
from evgrade.store.review import history, labels
from tests.support.invented.records import invented, to_xml
from tests.support.principles import PlainItem

STEPS = 60
KINDS = {990_000_001: "rct", 990_000_002: "cohort", 990_000_003: "narrative_review"}
CITED = [frozenset(pair) for pair in itertools.combinations(KINDS, 2)]
ADVICE = ("Give zorvastin.", "Do not give zorvastin.")
MODELS = ("sort-rules", "starter")
LABEL_CAUSES = {
    "citations changed since the label",
    "citation retracted or deleted since the label",
    "recommendation changed since the label",
    "reviewers disagree",
}


def refused_if(condition):
    return pytest.raises(Conflict) if condition else nullcontext()


class World:
    """The real thing and the plain model, side by side. A step gives its outcome, if any."""

    def __init__(self, workspace, folder):
        self.workspace, self.folder = workspace, folder
        self.items, self.sheets, self.filled, self.late = {}, [], [], []
        self.jobs, self.finished = {}, set()  # each job's model
        self.retracted, self.active = frozenset(), MODELS[0]
        self.people = (f"reviewer {number}" for number in itertools.count(1))
        self.corrections = Counter()
        self.today = date(2024, 1, 1)
        self._store(*KINDS)
        self._do(registry.promote, self.active)

    def submit(self, chance):
        given, job = self._submit(chance, None)
        for name, (cited, advice) in given.items():
            self.items.setdefault(name, PlainItem(cited, advice)).submitted(cited, advice, job)
        return self._run_now_or_later(chance, job)

    def trial(self, chance):
        given, job = self._submit(chance, next(m for m in MODELS if m != self.active))
        for name, (cited, advice) in given.items():
            self.items.setdefault(name, PlainItem(cited, advice))
        return self._run_now_or_later(chance, job)

    def regrade(self, chance):
        if not self.items:
            return None
        (job,) = regrading.create_regrading_jobs(
            self.workspace, "c", only_changed=False, offline=True, foreground=True
        )
        for item in self.items.values():
            item.requests.append(job)
        return self._run_now_or_later(chance, job)

    def finish_late(self, chance):
        return self._run(self.late.pop(chance.randrange(len(self.late)))) if self.late else None

    def promote(self, chance):
        self.active = chance.choice(MODELS)
        self._do(registry.promote, self.active)
        return "promoted"

    def retract_or_reinstate(self, chance):
        pmid = chance.choice(list(KINDS))
        self.retracted ^= {pmid}
        self._store(pmid)
        return "retracted" if pmid in self.retracted else "reinstated"

    def correct(self, chance):
        pmid = chance.choice(list(KINDS))
        asked = corrections.CorrectionRequest(
            pmid, "level", chance.choice("123"), next(self.people), None
        )
        for job in regrading.correct_and_regrade(self.workspace, asked)[1].job_ids:
            self.jobs[job] = self.active
            self.finished.add(job)
            for item in self.items.values():
                if pmid in item.cited:
                    item.requests.append(job)
        self.corrections[pmid] += 1
        return "corrected"

    def label(self, chance):
        if not self.items:
            return None
        name, grade, by = chance.choice(list(self.items)), chance.choice("ABC"), next(self.people)
        item = self.items[name]
        settles = item.disputed
        self._set(name, grade, by)
        item.decide(grade, by, item.sight(self.retracted, self.corrections))
        return "settled" if settles else "labelled"

    def withdraw(self, chance):
        if not self.items:
            return None
        name, by = chance.choice(list(self.items)), next(self.people)
        item = self.items[name]
        with refused_if(not item.shown_for):
            self._set(name, None, by)
            item.withdraw(by, item.sight(self.retracted, self.corrections))
            return "withdrawn"
        return "nothing to withdraw"

    def look(self, _):
        """A sheet is made, or a page is opened."""
        with self.workspace.transaction() as connection:
            ids = [named.id for named in find_named(connection, list(self.items))]
            for real in history.load_items(connection, ids).values():
                self.sheets.append(
                    (
                        real.name,
                        real.now.token,
                        self.items[real.name].sight(self.retracted, self.corrections),
                    )
                )
        return "looked"

    def decide_on_a_page(self, chance):
        if not self.sheets:
            return None
        (name, seen, saw), by = chance.choice(self.sheets[-4:]), next(self.people)
        item, grade = self.items[name], chance.choice("ABC")
        with refused_if(saw != item.sight(self.retracted, self.corrections)):
            self._set(name, grade, by, seen)
            item.decide(grade, by, saw)
            return "page accepted"
        return "page refused"

    def fill_in_a_sheet(self, chance):
        if not self.sheets:
            return None
        row = (*chance.choice(self.sheets[-4:]), chance.choice("ABC"), next(self.people))
        self.filled.append(row)
        return self._import(*row)

    def import_a_sheet_again(self, chance):
        return self._import(*chance.choice(self.filled)) if self.filled else None

    def delete(self, chance):
        if not self.items:
            return None
        with_labels = chance.random() < 0.3
        with refused_if(not with_labels and any(item.decisions for item in self.items.values())):
            self._do(collections.delete_collection, "c", with_labels=with_labels)
            self.items, self.sheets, self.filled, self.late = {}, [], [], []
            return "deleted"
        return "deletion refused"

    def check(self):
        current = {row.item_id: row for row in self._rows("SELECT * FROM reporting.current_grades")}
        past = self._rows("SELECT * FROM reporting.label_history ORDER BY labelled_at")
        results = self._rows("SELECT item_id, job_id, model_grade FROM reporting.grade_history")
        graded = {(name, job): grade for name, job, grade in results}
        assert current.keys() == self.items.keys()
        for name, item in self.items.items():
            row, label, job = current[name], item.label, item.current_job(self.finished)
            kept = [(each.human_grade, each.labelled_by) for each in past if each.item_id == name]
            assert kept == [(each.grade, each.by) for each in item.decisions]
            assert (row.human_grade, row.labelled_by) == (label[1:3] if label else (None, None))
            assert LABEL_CAUSES.intersection(row.review_causes) == item.causes(self.retracted)
            assert (row.job_id, row.model) == (job, self.jobs.get(job))
            assert row.model_grade == graded.get((name, job))
            assert row.grade == (row.human_grade or row.model_grade)
            assert row.recommendation == item.advice

        learned = {each.name: each.grade for each in self._do(labels.labelled_items)}
        sound = {n: i.label.grade for n, i in self.items.items() if i.label and not i.disputed}
        assert learned == sound

        # What is kept for quick reading agrees with all that.
        mix = self._rows("SELECT grade, sum(items) FROM reporting.grade_mix GROUP BY 1")
        assert dict(mix) == Counter(row.grade for row in current.values() if row.job_id)
        waiting = {name for name, row in current.items() if row.needs_review}
        kept = "SELECT name FROM item_states JOIN items ON id = item_id WHERE needs_review"
        assert {name for (name,) in self._rows(kept)} == waiting
        tallied = self._rows("SELECT coalesce(sum(items), 0) FROM tallies WHERE needs_review")
        assert tallied == [(len(waiting),)]

    def _submit(self, chance, model):
        given = {}
        for name in chance.sample(["one", "two"], chance.randint(1, 2)):
            old = self.items.get(name)
            cited = old.cited if old and chance.random() < 0.6 else chance.choice(CITED)
            given[name] = (
                cited,
                old.advice if old and chance.random() < 0.7 else chance.choice(ADVICE),
            )
        objects = [
            {"id": name, "pmids": chance.sample(sorted(cited), 2), "recommendation": advice}
            | {"grade": chance.choice("ABC")}
            for name, (cited, advice) in given.items()
        ]
        asked = submission.Submission(
            submission.ItemObjects(objects), offline=True, collection="c", model=model
        )
        return given, submission.submit(self.workspace, asked, foreground=True)

    def _run_now_or_later(self, chance, job):
        self.jobs[job] = self.active
        if chance.random() < 0.6:
            return self._run(job)
        self.late.append(job)
        return "queued"

    def _run(self, job):
        assert not run_in_foreground(self.workspace, job).pending
        overtaken = any(later > job for later in self.finished)
        self.finished.add(job)
        return "finished late" if overtaken else "finished"

    def _import(self, name, seen, saw, grade, by):
        sheet = f"collection,id,decision,by,seen\nc,{name},{grade},{by},{seen}\n"
        file = NamedStream(io.BytesIO(sheet.encode()), "sheet.csv")
        counts = self._do(import_labels, file, collection=None, by=Decider("clerk"), why=None)
        item = self.items[name]
        repeated = any(each.by == by for each in item.decisions)
        now = item.sight(self.retracted, self.corrections)
        current = (saw.cited, saw.corrections) == (now.cited, now.corrections)
        assert counts.recorded == (current and not repeated)
        if not counts.recorded:
            return "row repeated" if repeated else "row outdated"
        item.decide(grade, by, saw)
        return "disagreed" if item.disputed else "row recorded"

    def _set(self, name, grade, by, seen=None):
        self._do(set_label, name, grade, collection="c", by=Decider(by), why=None, seen=seen)

    def _store(self, *pmids):
        self.today += timedelta(days=1)
        records = [invented(pmid, KINDS[pmid], revised=self.today) for pmid in pmids]
        tagged = ("Retracted Publication",)
        records = [
            replace(each, publication_types=tagged) if each.pmid in self.retracted else each
            for each in records
        ]
        (path := self.folder / "records.xml").write_bytes(to_xml(records))
        import_records(self.workspace, [path])

    def _do(self, service, *arguments, **options):
        with self.workspace.transaction() as connection:
            return service(connection, *arguments, **options)

    def _rows(self, query):
        return self._do(lambda connection: connection.execute(text(query)).all())


WEIGHTS = {
    World.submit: 5,
    World.trial: 1,
    World.regrade: 1,
    World.finish_late: 3,
    World.promote: 1,
    World.retract_or_reinstate: 3,
    World.correct: 1,
    World.label: 3,
    World.withdraw: 2,
    World.look: 4,
    World.decide_on_a_page: 2,
    World.fill_in_a_sheet: 6,
    World.import_a_sheet_again: 2,
    World.delete: 1,
}


def test_no_sequence_of_steps_loses_or_misapplies_a_decision(workspace, tmp_path, request):
    world, outcomes = World(workspace, tmp_path), Counter()
    for seed in range(request.config.getoption("--sequences")):
        chance = random.Random(seed)
        for step in chance.choices(list(WEIGHTS), list(WEIGHTS.values()), k=STEPS):
            outcome = step(world, chance) or world.submit(chance)
            print(f"seed {seed}: {outcome}")
            world.check()
            outcomes[outcome] += 1
    print(dict(outcomes))
    rare = ("disagreed", "settled", "row outdated", "row repeated", "page refused", "finished late")
    assert outcomes.keys() >= {*rare, "deleted", "deletion refused", "retracted", "withdrawn"}
