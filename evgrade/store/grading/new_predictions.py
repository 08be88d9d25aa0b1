"""Writing a chunk's results. store/tables/jobs.py says what the columns hold."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import chain, repeat
from operator import attrgetter
from typing import Any, NamedTuple

import msgspec
import numpy as np
from sqlalchemy import Connection

from evgrade.domain.grading.results import CitationOutcome, Driver
from evgrade.domain.review.causes import ReviewCause
from evgrade.groups import Array, Groups, indices
from evgrade.store.binary_copy import ENCODED, copy_columns, number_arrays, text_array
from evgrade.store.database import copy_rows
from evgrade.store.grading import changes, states
from evgrade.store.grading.outcomes import DETAILED, PACKED, dump_details, dump_outcomes, packed
from evgrade.store.jobs import jobs
from evgrade.store.jobs.jobs import PendingItem

Column = tuple[str, Iterable[Any]]
_NO_PROBABILITIES = (None, None, None)


class NewPrediction(msgspec.Struct, gc=False):
    """The model's result for one item of a job, ready to be stored."""

    item: PendingItem
    appraiser: str
    reason: Sequence[str]  # its phrases
    review_causes: Sequence[ReviewCause]
    citations: Sequence[CitationOutcome]
    withdrawn_at: datetime | None
    grade: str | None = None
    probabilities: Sequence[float] | None = None
    votes: str = ""  # a letter for each of the model's members
    rules_grade: str | None = None
    drivers: Sequence[Driver] = ()
    doubt: float | None = None  # from 0 to 1; orders the review list
    grade_range: str | None = None


class NewFailure(NamedTuple):
    """An item of a job that could not be graded, ready to be stored."""

    item: PendingItem
    error: str
    citations: Sequence[CitationOutcome]


class PhraseIds(NamedTuple):
    """The ids of some predictions' phrases, in order."""

    reasons: Array
    drivers: Array


def phrases_of(predicted: Sequence[NewPrediction]) -> tuple[list[str], list[str]]:
    """List the phrases of all the reasons, and of all the drivers."""
    reasons = chain.from_iterable(map(attrgetter("reason"), predicted))
    drivers = chain.from_iterable(map(attrgetter("drivers"), predicted))
    return list(reasons), list(map(attrgetter("text"), drivers))


def save(
    connection: Connection,
    job_id: int,
    predicted: Sequence[NewPrediction],
    failed: Sequence[NewFailure],
    phrase_ids: PhraseIds | None = None,
) -> None:
    """Store a chunk's predictions and failures, and add them to the job's counts."""
    if predicted:
        assert phrase_ids
        copy_columns(connection, "predictions", _columns(job_id, predicted, phrase_ids))
        positions = [p.item.position for p in predicted]
        states.apply_predictions(connection, job_id, min(positions), max(positions))
        changes.record(connection, job_id, min(positions), max(positions))
    if failed:
        copy_rows(
            connection,
            "failures (job_id, position, item_id, revision, error, publications)",
            (
                (
                    job_id,
                    f.item.position,
                    f.item.item_id,
                    f.item.revision,
                    f.error,
                    dump_outcomes(f.citations),
                )
                for f in failed
            ),
        )
    graded = sum(p.grade is not None for p in predicted)
    jobs.add_counts(
        connection,
        job_id,
        graded=graded,
        ungradable=len(predicted) - graded,
        failed=len(failed),
        claims=sum(p.item.has_claim for p in predicted),
    )


def _columns(
    job_id: int, predicted: Sequence[NewPrediction], phrase_ids: PhraseIds
) -> dict[str, Column]:
    def field(name: str) -> list[Any]:
        return list(map(attrgetter(name), predicted))

    p_a, p_b, p_c = zip(*[p or _NO_PROBABILITIES for p in field("probabilities")], strict=True)
    each_reason, each_drivers = Groups.of(field("reason")), Groups.of(field("drivers"))
    drivers = chain.from_iterable(field("drivers"))
    effects = np.rint(100 * np.fromiter(map(attrgetter("effect"), drivers), float))
    texts = ("grade", "votes", "appraiser", "rules_grade", "grade_range")
    return {
        "job_id": ("int8", repeat(job_id)),
        "position": ("int4", field("item.position")),
        "item_id": ("int8", field("item.item_id")),
        "revision": ("int4", field("item.revision")),
        **{name: ("text", field(name)) for name in texts},
        **{name: ("float8", p) for name, p in (("p_a", p_a), ("p_b", p_b), ("p_c", p_c))},
        "doubt": ("float4", field("doubt")),
        "withdrawn_at": ("timestamptz", field("withdrawn_at")),
        "review_causes": (ENCODED, map(text_array, map(tuple, field("review_causes")))),
        "reason_phrases": (ENCODED, number_arrays("int4", phrase_ids.reasons, each_reason)),
        "driver_phrases": (ENCODED, number_arrays("int4", phrase_ids.drivers, each_drivers)),
        "driver_effects": (ENCODED, number_arrays("int2", effects, each_drivers)),
        **_citation_columns(field("citations")),
    }


def _citation_columns(by_item: Sequence[Sequence[CitationOutcome]]) -> dict[str, Column]:
    each, outcomes = Groups.of(by_item), chain.from_iterable(by_item)
    cited = np.frombuffer(b"".join(packed.map(outcomes)), PACKED)
    marks = cited["mark"].tobytes().decode()
    details: list[str | None] = [None] * len(by_item)
    for at in indices(each.any(cited["mark"] == DETAILED.encode())):
        details[at] = dump_details(by_item[at], marks[each.span(at)])
    return {
        "cited_pmids": (ENCODED, number_arrays("int4", cited["pmid"], each)),
        "cited_contents": (ENCODED, number_arrays("int8", cited["content"], each)),
        "cited_marks": ("text", each.split(marks)),
        "cited_details": ("text", details),  # whose binary form is JSON's too
    }
