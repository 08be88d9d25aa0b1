"""What NLM's publication types and MeSH headings say: a study's design, or that it is a notice."""

import re
from typing import NamedTuple

from evgrade.domain.findings.appraisal import DESIGNS, TITLE, Source
from evgrade.pubmed.publication import Publication
from evgrade.readers.builtin.text.passages import Finding

COCHRANE_JOURNAL = "100909747"
OBSERVATIONAL = ("cohort", "case_control", "cross_sectional")
_CLINICAL = (*OBSERVATIONAL, "case_report", "nonrandomised_trial", "rct")

_NOTICE_TYPES = {
    "retraction notice": ("retraction of publication", "retraction notice"),
    "erratum": ("published erratum",),
    "expression of concern": ("expression of concern",),
}
# "Correction of myopia" and "Retraction pockets" are ordinary titles.
_NOTICE_TITLES = {
    "retraction notice": re.compile(r"\[?(notice of retraction|retraction( note| notice|:|\.?$))"),
    "erratum": re.compile(
        r"\[?(errat(um|a)|corrigend|(author |publisher )?correction(:|\.?$| to:))"
    ),
    "expression of concern": re.compile(r"\[?(editorial )?expression of concern(:|\.?$)"),
}


class DesignTag(NamedTuple):
    """A tag, and the designs that it allows. The first is the one that it names."""

    name: str
    designs: tuple[str, ...]


# The first match decides. Old and new spellings stand side by side.
_TYPES = (
    (("clinical trial protocol",), ("protocol",)),
    (
        (
            "practice guideline",
            "guideline",
            "consensus statement",
            "consensus development conference",
            "consensus development conference, nih",
        ),
        ("guideline",),
    ),
    (("meta-analysis", "network meta-analysis", "systematic review"), ("systematic_review",)),
    (("randomized controlled trial", "equivalence trial"), ("rct",)),
    (("case reports",), ("case_report",)),
    (("editorial", "comment", "news", "newspaper article", "interview"), ("opinion",)),
    # "Systematic Review" dates from 2019, so "Review" alone does not rule one out.
    (("review", "scoping review"), ("narrative_review", "systematic_review", "guideline")),
    (
        (
            "controlled clinical trial",
            "pragmatic clinical trial",
            "adaptive clinical trial",
            "clinical trial",
            *(f"clinical trial, phase {phase}" for phase in ("i", "ii", "iii", "iv")),
        ),
        ("nonrandomised_trial", "rct", "cohort"),
    ),
    (("letter",), ("opinion", "case_report")),
    (("in vitro",), ("in_vitro",)),
)
# Indexers give these freely, to any study that has controls or follows patients up.
_HEADINGS = (
    (("case-control studies",), ("case_control", "cohort", "cross_sectional")),
    (("cross-sectional studies",), ("cross_sectional", "cohort", "case_control")),
    (("cohort studies", "longitudinal studies"), OBSERVATIONAL),
    (("prospective studies", "follow-up studies", "retrospective studies"), _CLINICAL),
)


def design_tag(publication: Publication) -> DesignTag | None:
    """Return the record's most telling tag about its design."""
    types = {name.casefold(): name for name in publication.publication_types}
    mesh = {name.casefold(): name for name in publication.mesh}
    if is_cochrane_review(publication) and "editorial" not in types:
        return DesignTag(publication.journal, ("systematic_review",))
    by_type = _first_match(_TYPES, types)
    if "animals" in mesh and "humans" not in mesh:
        discusses = by_type and by_type.designs[0] in ("narrative_review", "opinion")
        return by_type if discusses else DesignTag(mesh["animals"], ("animal", "in_vitro"))
    tag = by_type or _first_match(_HEADINGS, mesh)
    if tag is None and "observational study" in types:
        return DesignTag(types["observational study"], OBSERVATIONAL)
    if tag is None and "humans" in mesh and "animals" not in mesh:
        return DesignTag(
            mesh["humans"], ("other", *(d for d in DESIGNS if d not in ("other", "animal")))
        )
    return tag


def is_cochrane_review(publication: Publication) -> bool:
    return publication.journal_id == COCHRANE_JOURNAL or publication.journal.casefold().startswith(
        ("cochrane database", "the cochrane database")
    )


def find_tag(publication: Publication, *names: str) -> str | None:
    """Return the first of the record's types and headings that is among `names`, in lower case."""
    tags = (*publication.publication_types, *publication.mesh)
    return next((tag for tag in tags if tag.casefold() in names), None)


def _first_match(
    table: tuple[tuple[tuple[str, ...], tuple[str, ...]], ...], present: dict[str, str]
) -> DesignTag | None:
    matches = (
        DesignTag(present[n], designs) for names, designs in table for n in names if n in present
    )
    return next(matches, None)


def find_notice(publication: Publication) -> Finding | None:
    """Find whether the record is an erratum, or a notice of retraction or concern."""
    for cause, names in _NOTICE_TYPES.items():
        if tag := find_tag(publication, *names):
            return Finding(cause, Source("tag", tag=tag))
    title = publication.title.lower()
    causes = (cause for cause, pattern in _NOTICE_TITLES.items() if pattern.match(title))
    return next((Finding(cause, TITLE) for cause in causes), None)
