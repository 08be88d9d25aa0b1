"""What watches announce, and what a night costs: `python -m benchmarks.watching PART NLM`."""

import argparse
import csv
import random
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import evgrade
from benchmarks.harness.many_records import FIRST_PMID, NLM_FILES, real_records, store
from benchmarks.harness.timing import EVGRADE, announce, measure
from benchmarks.suggestions import new_database
from evgrade.domain.findings.appraisal import Direction, QuestionType
from evgrade.graders.studies import analyse
from evgrade.learning.metrics import bootstrap_interval
from evgrade.pubmed.publication import Publication, Section
from evgrade.services.workspace import open_workspace

WATCHED_ITEMS = 1000
READ_ALERTS = 20
_NOWHERE = 999_999_999  # an item must cite something
_METHODS = (
    "In this double-blind trial with concealed allocation, we randomly assigned 1200 patients to "
    "treatment or placebo. The primary outcome was relief of symptoms, by intention to treat."
)
_BENEFIT = (
    "Treatment significantly reduced symptoms compared with placebo (p < 0.001).",
    "The treatment is effective.",
)
_NO_BENEFIT = (
    "There was no significant difference in symptoms between the groups (p = 0.71).",
    "The treatment was no better than placebo.",
)
Item = dict[str, Any]
Taken = tuple[Item, int]


def corpus_items(folder: Path) -> list[Item]:
    with (folder / "evidence.csv").open(encoding="utf-8", newline="") as file:
        return [
            {name: row[name] for name in ("id", "question", "recommendation", "group")}
            | {"pmids": list(dict.fromkeys(map(int, row["pmids"].split())))}
            for row in csv.DictReader(file)
        ]


def watch(items: Sequence[Item], records: Iterable[Publication]) -> None:
    with open_workspace() as workspace:
        store(workspace, records)
    evgrade.grade(items, collection="watched", offline=True)
    evgrade.add_watch(collection="watched", by="benchmark")


def alerts(items: Sequence[Item], records: Sequence[Publication], day: Path) -> None:
    """A real day's records, nearly all of them on other subjects."""
    bare = [{"id": f"bare-{i['id']}", "pmids": i["pmids"], "group": i["group"]} for i in items]
    with new_database():
        watch([*items, *bare], records)
        evgrade.import_records(day)
        evgrade.run_watches(offline=True)
        news = evgrade.list_news()
        contradicted = contradict(items, records)
    alerted = {each["id"] for each in news if each["alerts"]}
    print("| Items | With `new evidence` | Held-out half | Pieces of news |\n|---|---|---|---|")
    for name, part in {"With their wording": items, "Without": bare}.items():
        ids = {item["id"] for item in part}
        pieces = sum(each["id"] in ids for each in news)
        print(f"| {name} | {share(alerted, part)} | {share(alerted, _odd(part))} | {pieces:,} |")
    print(f"\nAlerted by an invented trial that contradicts their only one: {contradicted}")
    advice = {item["id"]: f"{item['question']} {item['recommendation']}" for item in items}
    raised = [each for each in news if each["alerts"] and each["id"] in advice]
    for each in random.Random(0).sample(raised, min(READ_ALERTS, len(raised))):
        print(f"\n{each['id']}: {advice[each['id']]}\n  {each['pmid']} {each['title']}")


def contradict(items: Sequence[Item], records: Sequence[Publication]) -> str:
    """Each watched item that cites one trial of treatment and no more meets its opposite."""
    alone = {item["pmids"][0] for item in items if len(item["pmids"]) == 1}
    trials = {
        study.appraisal.pmid: _opposite(study.publication, study.appraisal.direction)
        for study in analyse([record for record in records if record.pmid in alone], ())
        if study.publication and study.appraisal.direction and study.appraisal.design == "rct"
        if study.appraisal.question_type == QuestionType.TREATMENT
    }
    with open_workspace() as workspace:
        store(workspace, trials.values())
    evgrade.run_watches(offline=True)
    raised = {(each["id"], each["pmid"]) for each in evgrade.list_news(only_alerts=True)}
    met = [item for item in items if len(item["pmids"]) == 1 and item["pmids"][0] in trials]
    return share({i["id"] for i in met if (i["id"], trials[i["pmids"][0]].pmid) in raised}, met)


def _opposite(trial: Publication, found: Direction) -> Publication:
    """A large, sound trial that shares only the title's words, as its aim and its own title."""
    subject = trial.title.rstrip(".")
    outcome = _NO_BENEFIT if found == Direction.BENEFIT else _BENEFIT
    texts = (f"To test again: {subject}.", _METHODS, *outcome)
    headings = ("OBJECTIVE", "METHODS", "RESULTS", "CONCLUSIONS")
    sections = tuple(Section(name, "", text) for name, text in zip(headings, texts, strict=True))
    return Publication(FIRST_PMID + trial.pmid, f"{subject}: a new trial.", sections, 2026)


def returning(items: Sequence[Item], records: Sequence[Publication]) -> None:
    """A deciding study is taken from each item whose grade that changes, and arrives as new."""
    chance, by_pmid = random.Random(0), {record.pmid: record for record in records}
    with new_database():
        with open_workspace() as workspace:
            store(workspace, records)
        whole = evgrade.grade(items, collection="whole", offline=True)
        pairs = [
            (item, result["grade"], cited["pmid"])
            for item, result in zip(items, whole, strict=True)
            for cited in result["publications"]
            if cited.get("deciding")
        ]
        lacking = [_without(item, pmid) | {"id": str(n)} for n, (item, _, pmid) in enumerate(pairs)]
        results = evgrade.grade(lacking, collection="lacking", offline=True)
    changing: dict[object, list[Taken]] = {}
    for (item, grade, pmid), result in zip(pairs, results, strict=True):
        if result["grade"] != grade:
            changing.setdefault(item["id"], []).append((item, pmid))
    waiting = [chance.choice(each) for each in changing.values()]
    chosen, listed, alerted = [item for item, _ in waiting], set(), set()
    while waiting:
        batch, waiting = _independent(waiting)
        announce(f"{len(batch)} items, with {len(waiting)} to follow")
        taken = {pmid for _, pmid in batch}
        watched = [_without(item, pmid) for item, pmid in batch]
        with new_database():
            watch(watched, [by_pmid[p] for p in _cited(watched) if p in by_pmid])
            with open_workspace() as workspace:
                store(workspace, [by_pmid[pmid] for pmid in taken])
            evgrade.run_watches(offline=True)
            news = {(each["id"], each["pmid"]): each["alerts"] for each in evgrade.list_news()}
        listed |= {item["id"] for item, pmid in batch if (item["id"], pmid) in news}
        alerted |= {item["id"] for item, pmid in batch if news.get((item["id"], pmid))}
    print("| Items | With an alert | Held-out half | In the news at all |\n|---|---|---|---|")
    for name, part in {
        "All": chosen,
        "That still cite a study": [item for item in chosen if len(item["pmids"]) > 1],
    }.items():
        shares = share(alerted, part), share(alerted, _odd(part)), share(listed, part)
        print(f"| {name} |", *(f"{each} |" for each in shares))


def night(items: Sequence[Item], records: Sequence[Publication], day: Path) -> None:
    """Whole processes. Past the corpus's own, an item joins the citations of two."""
    chance = random.Random(0)
    joined = [
        {"id": f"joined-{n}", "pmids": sorted(_cited(chance.sample(items, 2)))}
        for n in range(WATCHED_ITEMS - len(items))
    ]
    with new_database():
        watch([*items, *joined], records)
        announce("Importing the day's records")
        imported = measure(*EVGRADE, "import", day)
        announce("Running the watches")
        looked = measure(*EVGRADE, "watch", "run", "--offline")
    print(looked.out.strip())
    print(
        f"That took {looked.seconds:.1f} s and {looked.megabytes:.0f} MB, and the import "
        f"{imported.seconds:.1f} s: {looked.seconds / imported.seconds:.2f} times as long"
    )


def share(ids: Collection[str], items: Sequence[Item]) -> str:
    outcomes = [item["id"] in ids for item in items]
    flags = np.array(outcomes, dtype=float)
    low, high = bootstrap_interval(flags, [item["group"] for item in items])
    return f"{sum(outcomes)} of {len(items)}, {flags.mean():.1%} ({low:.1%} to {high:.1%})"


def _odd(items: Iterable[Item]) -> list[Item]:
    """The thresholds were set on the others."""
    return [item for item in items if int(item["group"]) % 2]


def _cited(items: Iterable[Item]) -> set[int]:
    return {pmid for item in items for pmid in item["pmids"] if pmid != _NOWHERE}


def _without(item: Item, pmid: int) -> Item:
    return item | {"pmids": sorted(_cited([item]) - {pmid}) or [_NOWHERE]}


def _independent(pairs: Sequence[Taken]) -> tuple[list[Taken], list[Taken]]:
    """Those that can share a database, as none cites what another awaits; and the others."""
    now, later, kept, taken = [], [], set[int](), set[int]()
    for item, pmid in pairs:
        rest = _cited([item]) - {pmid}
        if pmid in kept or rest & taken:
            later.append((item, pmid))
        else:
            now.append((item, pmid))
            kept |= rest
            taken.add(pmid)
    return now, later


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=("alerts", "returning", "night"))
    parser.add_argument("nlm", type=Path, help=f"the folder with {NLM_FILES[1]}")
    parser.add_argument("--corpus", type=Path, default=Path("../shared/data/sort"))
    arguments = parser.parse_args()
    items = corpus_items(arguments.corpus)
    records = real_records([arguments.corpus / "pubmed.xml.gz"])
    if arguments.part == "returning":
        returning(items, records)
    else:
        part = alerts if arguments.part == "alerts" else night
        part(items, records, arguments.nlm / NLM_FILES[1])


if __name__ == "__main__":
    main()
