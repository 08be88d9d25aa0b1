import random
from dataclasses import replace
from itertools import product

import pytest

from evgrade.domain.errors import InputError, NotFound
from evgrade.domain.grading.item_views import CurrentGrade, ItemQuery, Order, PageCursor
from evgrade.domain.review.causes import ReviewCause
from evgrade.domain.review.decisions import Decider
from evgrade.services.grading import collection_counts, item_details, item_lists
from tests.support.commands import EXAMPLE, write
from tests.support.invented.records import invented

FIRST = 900_000_001
KINDS = ("rct", "systematic_review", "cohort", "case_report")
RARE = FIRST + len(KINDS)


@pytest.fixture
def stocked(cli, workspace):
    """Two graded collections with some labels, and one that waits for a worker."""
    chance = random.Random(1)
    cli.store(*(invented(FIRST + n, kind) for n, kind in enumerate((*KINDS, "rct"))))
    for name in ("one", "two"):
        rows, labels = ["id,pmids,grade,recommendation"], ["id,pmids,grade"]
        for n in range(90):
            cited = chance.sample([*range(FIRST, RARE), FIRST + 99], chance.randint(1, 2))
            pmids = " ".join(map(str, [*cited, RARE] if n % 40 == 39 else cited))
            drug = "tospiride" if n % 35 == 34 else chance.choice(["velmarin", "ambrofen"])
            rows.append(f"{name}-{n},{pmids},{chance.choice(['A', 'B', ''])},Offer {drug} tablets.")
            labels += [f"{name}-{n},{pmids},{chance.choice('ABC')}"] * (n % 7 == 0)
        cli("grade", write(f"{name}.csv", "\n".join(rows)), "--offline")
        cli("labels", "import", write("l.csv", "\n".join(labels)), "--collection", name)
    cli("submit", write("waiting.txt", f"later {FIRST}\n"), "--offline")
    with workspace.transaction() as connection:
        yield connection


def every_page(connection, query, limit):
    found, after = [], None
    while True:
        page = item_lists.list_items(connection, query, after, limit)
        assert not page.partial
        assert len(page.items) == limit or not page.next
        found += page.items
        if not page.next:
            return found
        after = PageCursor.parse(str(page.next))


def passes(view, query):
    result = view.result
    words = f"{result.id} {result.recommendation}".lower()
    return (
        query.collection in (None, view.collection)
        and query.grade in (None, result.grade or view.status)
        and query.needs_review in (None, result.needs_review)
        and query.labelled in (None, bool(result.human_grade))
        and query.cause in (None, *result.review_causes)
        and (query.text in words or query.text in [c.text for c in view.citations])
    )


def test_every_list_is_what_filtering_and_sorting_all_items_would_give(stocked):
    listed = every_page(stocked, ItemQuery(), 50)
    assert [(each.name, each.status) for each in listed[180:]] == [("later", "pending")]
    views = [item_details.get_item(stocked, each.id) for each in listed[:180]]
    keys = {
        Order.SUBMITTED: lambda view: view.id,
        Order.NEWEST: lambda view: -view.id,
        Order.DOUBT: lambda view: view.cursor,
        Order.STRONGEST: lambda view: ("ABC-".index(view.result.grade or "-"), view.id),
        Order.WEAKEST: lambda view: ("CBA-".index(view.result.grade or "-"), view.id),
    }
    filters = [
        ItemQuery(),
        ItemQuery(grade=CurrentGrade.UNGRADABLE),
        ItemQuery(grade=CurrentGrade.B, labelled=False),
        ItemQuery(needs_review=False, labelled=True),
        ItemQuery(cause=ReviewCause.CLAIM_DISPUTED),
        ItemQuery(cause=ReviewCause.NO_EVIDENCE),
        ItemQuery(text="velmarin", needs_review=True),
        ItemQuery(text="velmarin", cause=ReviewCause.MISSING_CITATION),
        *(ItemQuery(text=text) for text in ("tospiride", "two-8", str(RARE))),
    ]
    for query, order, collection in product(filters, Order, (None, "two")):
        query = replace(query, order=order, collection=collection)
        expected = [view.id for view in sorted(views, key=keys[order]) if passes(view, query)]
        # Short pages make rare items be looked up by index.
        found = every_page(stocked, query, 2 if len(expected) < 20 else 40)
        assert expected, query
        assert [each.id for each in found if each.name != "later"] == expected, query

    one, two, waiting = collection_counts.list_counts(stocked)
    assert (waiting.items, waiting.pending, one.pending) == (1, 1, 0)
    for standing, count in two.grades.items():
        assert count == sum(passes(view, ItemQuery("two", grade=standing)) for view in views)
    assert one.to_review + two.to_review == sum(view.result.needs_review for view in views)
    assert collection_counts.count_to_review(stocked, None) == one.to_review + two.to_review


def test_searches_take_any_text(stocked):
    def names(text, **options):
        page = item_lists.list_items(stocked, ItemQuery(text=text, **options), limit=2)
        return [each.name for each in page.items], page.partial

    assert names(" TOSPIRIDE tablet ") == (["one-34", "one-69"], False)
    assert names(f"pmid: {RARE}") == (["one-39", "one-79"], False)
    for text in ("the", "'; --", "%", "\\", "!a & (", ":text", "#", "et al", "9" * 30):
        assert names(text) == names(text, collection="one") == ([], False)
    with pytest.raises(InputError, match="300 characters"):
        names("x" * 301)


@pytest.mark.parametrize("cursor", ["", "1", "nan_1", "1_x", "1_" + "9" * 20])
def test_a_damaged_cursor_is_refused(cursor):
    with pytest.raises(InputError, match="first page"):
        PageCursor.parse(cursor)


def test_an_item_has_its_whole_history(cli, workspace):
    cli("grade", *EXAMPLE, "--collection", "example")
    cli("labels", "set", "falls", "C", "--by", "first")
    draft = write("draft.txt", "falls 900000108 900000110\n")
    cli("grade", draft, "--offline", "--collection", "example")
    with workspace.transaction() as connection:
        (listed,) = item_lists.list_items(connection, ItemQuery(text="quenzolol")).items
        item = item_details.get_item(connection, listed.id)
        again, revised, label, graded, submitted = item_details.history_of(
            connection, item, Decider("Ann")
        )
        with pytest.raises(NotFound):
            item_details.get_item(connection, 10**30)
    assert item.result.recommendation == "Avoid quenzolol in adults at risk of falling."
    assert ReviewCause.CITATIONS_CHANGED in item.result.review_causes
    assert (again.job_id, label.by, graded.job_id, len(submitted.added)) == (2, "first", 1, 2)
    assert [c.pmid for c in (*revised.added, *revised.removed)] == [900000110, 900000109]
