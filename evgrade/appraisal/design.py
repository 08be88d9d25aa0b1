"""A study's design: NLM's tags narrow it down, and a model of the text chooses."""

import re
from collections.abc import Sequence
from itertools import pairwise

from evgrade.appraisal.linear import LinearModel
from evgrade.appraisal.reading import Finding, Passage, first_with, stated
from evgrade.appraisal.size import PEOPLE
from evgrade.appraisal.study import DESIGNS
from evgrade.appraisal.tags import OBSERVATIONAL, design_tag, tagged
from evgrade.pubmed.publication import Publication

# The designs that people labelled as one class, among which only weaker labels taught the model.
REMAINING = (*OBSERVATIONAL, "nonrandomised_trial", "guideline", "opinion", "other")
_CUES = {
    "systematic_review": ("systematic", "meta", "searched"),
    "rct": ("randomised", "double_blind"),
    "nonrandomised_trial": ("no_randomised", "nonrandomised", "open_label"),
    "cohort": ("cohort", "prospective", "retrospective"),
    "case_control": ("case_control", "controls"),
    "cross_sectional": ("cross_sectional",),
    "case_report": ("case",),
    "guideline": ("guideline",),
    "narrative_review": ("review",),
    "opinion": ("opinion",),
    "protocol": ("protocol", "planned"),
    "animal": ("animal",),
    "in_vitro": ("in_vitro",),
}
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


def design_terms(passages: Sequence[Passage]) -> set[str]:
    title, *sentences = passages
    terms = {f"title:{word}" for word in title.tokens}
    terms.update(f"#title:{cue}" for cue in title.cues)
    terms.add(f"#sentences:{len(sentences).bit_length()}")
    terms.add(f"#numbers:{sum(len(each.numbers) for each in sentences).bit_length()}")
    for each in passages:
        words = ["0" if "0" <= word[0] <= "9" else word for word in each.tokens]
        terms.update(words, map(" ".join, pairwise(words)))
    for each in sentences:
        scope = "own" if each.own else "other"
        terms.update(f"#{scope}:{cue}" for cue in each.cues)
        terms.update(f"#label:{label}" for label in each.labels)
        if each.heading:
            terms.add(f"heading:{each.heading}")
        if any(not PEOPLE.isdisjoint(each.tokens[n.end : n.end + 3]) for n in each.numbers):
            terms.add(f"#{scope}:counts people")
    return terms


def text_design(passages: Sequence[Passage], scores: Sequence[float]) -> str:
    """The likeliest design by the text alone."""
    by_design = dict(zip(DESIGNS, scores, strict=True))
    remaining = sum(by_design[design] for design in REMAINING)
    if not _reads_as_protocol(passages):
        del by_design["protocol"]
    best = max(by_design, key=by_design.__getitem__)
    return best if by_design[best] > remaining else max(REMAINING, key=by_design.__getitem__)


def find_design(
    publication: Publication,
    passages: Sequence[Passage],
    scores: Sequence[float],
    model: LinearModel,
) -> Finding:
    design = text_design(passages, scores)
    tag = design_tag(publication)
    # Before 2019 a protocol was tagged as the study that it plans.
    if tag and design != "protocol":
        if design not in tag.designs:
            allowed = [d for d in tag.designs if d != "protocol"] or tag.designs
            design = max(allowed, key=lambda each: scores[DESIGNS.index(each)])
        if design == tag.designs[0] != "other":
            return Finding(design, {"tag": tag.name})
    own = [each for each in passages if each.own]
    for cue in _CUES.get(design, ()):
        if found := stated(design, own, cue):
            return found
    target = DESIGNS.index(design)
    return Finding(design, max(passages, key=lambda p: model.weight_of(p.tokens, target)).support)


def find_notice(publication: Publication) -> Finding | None:
    """What the record is, if it is a notice about another article."""
    for cause, names in _NOTICE_TYPES.items():
        if tag := tagged(publication, *names):
            return Finding(cause, {"tag": tag})
    title = publication.title.lower()
    causes = (cause for cause, pattern in _NOTICE_TITLES.items() if pattern.match(title))
    return next((Finding(cause, {"title": True}) for cause in causes), None)


def _reads_as_protocol(passages: Sequence[Passage]) -> bool:
    """A protocol is dropped from the evidence, so the model's word alone is not enough."""
    return first_with(passages, "protocol", "planned") is not None
