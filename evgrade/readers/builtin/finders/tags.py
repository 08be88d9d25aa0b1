"""What NLM's publication types and MeSH headings say about a study's design."""

from typing import NamedTuple

from evgrade.domain.findings.appraisal import DESIGNS
from evgrade.pubmed.publication import Publication

COCHRANE_JOURNAL = "100909747"
OBSERVATIONAL = ("cohort", "case_control", "cross_sectional")
_CLINICAL = (*OBSERVATIONAL, "case_report", "nonrandomised_trial", "rct")


class Tag(NamedTuple):
    """A tag allows some designs, and the text chooses among them. The first is the one it names."""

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


def design_tag(publication: Publication) -> Tag | None:
    types = {name.casefold(): name for name in publication.publication_types}
    mesh = {name.casefold(): name for name in publication.mesh}
    if is_cochrane_review(publication) and "editorial" not in types:
        return Tag(publication.journal, ("systematic_review",))
    by_type = _first_match(_TYPES, types)
    if "animals" in mesh and "humans" not in mesh:
        discusses = by_type and by_type.designs[0] in ("narrative_review", "opinion")
        return by_type if discusses else Tag(mesh["animals"], ("animal", "in_vitro"))
    tag = by_type or _first_match(_HEADINGS, mesh)
    if tag is None and "observational study" in types:
        return Tag(types["observational study"], OBSERVATIONAL)
    if tag is None and "humans" in mesh and "animals" not in mesh:
        return Tag(mesh["humans"], ("other", *(d for d in DESIGNS if d not in ("other", "animal"))))
    return tag


def is_cochrane_review(publication: Publication) -> bool:
    return publication.journal_id == COCHRANE_JOURNAL or publication.journal.casefold().startswith(
        ("cochrane database", "the cochrane database")
    )


def tagged(publication: Publication, *names: str) -> str | None:
    """The first of the record's types and headings that is one of `names` (in lower case)."""
    tags = (*publication.publication_types, *publication.mesh)
    return next((tag for tag in tags if tag.casefold() in names), None)


def _first_match(
    table: tuple[tuple[tuple[str, ...], tuple[str, ...]], ...], present: dict[str, str]
) -> Tag | None:
    matches = (Tag(present[n], designs) for names, designs in table for n in names if n in present)
    return next(matches, None)
