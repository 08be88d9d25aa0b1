"""NLM's publication types and MeSH headings, read alike whenever a record was indexed.

NLM renames terms, and adds new types to old records. A model trained on records of 2011 must
still read today's, so every term is brought to a form that both years can supply.
"""

import re
from functools import lru_cache

from evgrade.pubmed.publication import Publication

_WORD = re.compile(r"\w+")

# Newer and narrower types, with what the same article carried in 2011.
_TYPES_AS_IN_2011: dict[str, tuple[str, ...]] = {
    "systematic review": ("review",),
    "scoping review": ("review",),
    "network meta-analysis": ("meta-analysis", "review"),
    "equivalence trial": ("randomized controlled trial", "clinical trial"),
    "randomized controlled trial, veterinary": ("randomized controlled trial", "clinical trial"),
    "pragmatic clinical trial": ("clinical trial",),
    "adaptive clinical trial": ("clinical trial",),
    "clinical trial, veterinary": ("clinical trial",),
    "evaluation study": ("evaluation studies",),
    "validation study": ("validation studies",),
    "consensus statement": ("consensus development conference",),
    "consensus development conference, nih": ("consensus development conference",),
    "congress": ("congresses",),
    "conference proceedings": ("congresses",),
    "lecture": ("lectures",),
    "portrait": ("portraits",),
    "address": ("addresses",),
    "legal case": ("legal cases",),
    "observational study": (),
    "observational study, veterinary": (),
    "clinical study": (),
    "in vitro": (),  # now a MeSH heading
    # Indexers once gave the broader type beside the narrower one, and no longer do.
    **{
        name: (name, "clinical trial")
        for name in (
            "randomized controlled trial",
            "controlled clinical trial",
            *(f"clinical trial, phase {phase}" for phase in ("i", "ii", "iii", "iv")),
        )
    },
    "meta-analysis": ("meta-analysis", "review"),
    "practice guideline": ("practice guideline", "guideline"),
}

_HEADINGS_AS_IN_2011 = {
    "surveys and questionnaires": "questionnaires",
    "practice patterns, physicians'": "physician's practice patterns",
    "biomarkers": "biological markers",
    "biomarkers, tumor": "tumor markers, biological",
    "global health": "world health",
    "biomechanical phenomena": "biomechanics",
    "systematic reviews as topic": "review literature as topic",
    "united kingdom": "great britain",
    "white people": "european continental ancestry group",
    "whites": "european continental ancestry group",
    "black people": "african continental ancestry group",
    "blacks": "african continental ancestry group",
    "asian people": "asian continental ancestry group",
    "asians": "asian continental ancestry group",
    "racial groups": "continental population groups",
    "black or african american": "african americans",
    "hispanic or latino": "hispanic americans",
    "ethnicity": "ethnic groups",
    "cognitive behavioral therapy": "cognitive therapy",
    "selective serotonin reuptake inhibitors": "serotonin uptake inhibitors",
    "glycated hemoglobin": "hemoglobin a, glycosylated",
    "glycated hemoglobin a": "hemoglobin a, glycosylated",
    "cost-effectiveness analysis": "cost-benefit analysis",
    "cognitive dysfunction": "cognition disorders",
    "uterine cervical dysplasia": "cervical intraepithelial neoplasia",
    "persons with disabilities": "disabled persons",
    "intellectual disability": "mental retardation",
    "in vitro techniques": "",
}

_SYSTEMATIC = re.compile(
    r"systematic(?:ally)? (?:\w+ ){0,2}(?:review|overview)|meta-?analys|cochrane database",
    re.IGNORECASE,
)
_COCHRANE_REVIEWS = "100909747"
_OBSERVATIONAL_HEADINGS = (
    "cohort studies",
    "case-control studies",
    "cross-sectional studies",
    "prospective studies",
    "retrospective studies",
    "longitudinal studies",
    "follow-up studies",
)


def publication_types(publication: Publication) -> set[str]:
    """Give a record's publication types as NLM would have in 2011."""
    names = (" ".join(name.casefold().split()) for name in publication.publication_types)
    return {old for name in names for old in _TYPES_AS_IN_2011.get(name, (name,))}


def mesh_headings(publication: Publication) -> set[str]:
    """Give a record's MeSH headings, normalised to their form of 2011."""
    return set(map(_heading, publication.mesh)) - {""}


def evidence_rank(publication: Publication) -> int:
    """Rank a record in the evidence pyramid, from 5 (systematic review) down to 0.

    The types Systematic Review and Observational Study did not exist in 2011, so both designs
    are recognised by what a record of either year has: its wording, journal and headings.
    """
    types = publication_types(publication)
    if "meta-analysis" in types or ("review" in types and _is_systematic(publication)):
        return 5
    if "randomized controlled trial" in types:
        return 4
    if "clinical trial" in types:
        return 3
    if "comparative study" in types:
        return 2
    if types & {"case reports", "review", "guideline"}:
        return 1
    return 0 if mesh_headings(publication).isdisjoint(map(_heading, _OBSERVATIONAL_HEADINGS)) else 2


def _is_systematic(publication: Publication) -> bool:
    return publication.journal_id == _COCHRANE_REVIEWS or bool(
        _SYSTEMATIC.search(f"{publication.title} {publication.abstract}")
    )


@lru_cache(maxsize=65536)
def _heading(name: str) -> str:
    """Normalise a heading to its sorted words, as many were only inverted or repunctuated."""
    name = name.casefold()
    return " ".join(sorted(_WORD.findall(_HEADINGS_AS_IN_2011.get(name, name))))
