"""Keeping a row's id from one draft to the next."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evgrade.domain.grading.items import Citation, EvidenceItem
from evgrade.inputs.manuscripts.ids import with_earlier_ids


def item(item_id, wording, *pmids):
    citations = tuple(Citation(str(pmid), pmid) for pmid in pmids)
    return EvidenceItem(item_id, citations, recommendation=wording)


EARLIER = [
    item("adults", "Offer velmarin to adults after an ischaemic stroke.", 1, 2),
    item("children", "Offer velmarin to children after an ischaemic stroke.", 3),
    item("rest", "Advise rest."),
    item("rest-2", "Advise rest.", 4),
]


@given(st.permutations(EARLIER))
def test_rows_keep_their_ids_in_any_order(rows):
    draft = [
        item("new", one.recommendation, *(cited.pmid for cited in one.citations)) for one in rows
    ]
    assert with_earlier_ids(draft, EARLIER) == rows


@pytest.mark.parametrize(
    ("wording", "pmids", "expected"),
    [
        ("Velmarin should be offered to adults after an ischemic stroke.", (1, 2), "adults"),
        ("Offer velmarin to adults after an ischaemic stroke.", (8, 9), "adults"),
        ("Offer velmarin to young people after an ischaemic stroke.", (3,), "children"),
        (
            "Offer tospiride to adults after an ischaemic stroke.",
            (8,),
            "offer-tospiride-to-adults-after-an",
        ),
        ("Check blood pressure every year.", (1, 2), "check-blood-pressure-every-year"),
        ("Adults", (9,), "adults-2"),
    ],
)
def test_a_row_is_an_earlier_one_only_if_it_is_lightly_changed(wording, pmids, expected):
    assert with_earlier_ids([item("new", wording, *pmids)], EARLIER)[0].id == expected
