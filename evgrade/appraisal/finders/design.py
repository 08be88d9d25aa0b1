"""A study's design: NLM's tags narrow it down, and a model of the text chooses."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain, pairwise

from evgrade.appraisal.finders.size import counted_noun, counts_people
from evgrade.appraisal.finders.tags import OBSERVATIONAL, design_tag, tagged
from evgrade.appraisal.linear import LinearModel, softmax
from evgrade.appraisal.text.lexicon import word_set
from evgrade.appraisal.text.passages import Finding, Passage, first_with, stated
from evgrade.domain.findings import DESIGNS
from evgrade.pubmed.publication import Publication

# The designs that people labelled as one class, among which only weaker labels taught the model.
REMAINING = (*OBSERVATIONAL, "nonrandomised_trial", "guideline", "opinion", "other")
# The model chooses among KINDS, then among REMAINING. Its columns are in that order.
KINDS = (*(design for design in DESIGNS if design not in REMAINING), "remaining")
_CUES = {
    "systematic_review": ("systematic", "meta", "searched"),
    "rct": ("randomised", "double_blind"),
    "nonrandomised_trial": ("no_randomised", "nonrandomised", "exploratory", "open_label"),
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
# The first wins: a nested case-control study also names its cohort.
_NAMED = (
    ("case_control", "case_control"),
    ("cohort", "named_cohort"),
    ("cross_sectional", "named_cross_sectional"),
)
_ANIMALS = word_set("rats mice rabbits dogs pigs piglets sheep cats horses calves cows monkeys")
_STYLE = {
    word: style
    for style, words in {
        "past": "was were had showed did",
        "present": "is are has have can may should",
        "statistics": "p ci ± %",
        "people": "patients participants subjects women men children",
    }.items()
    for word in words.split()
}
_SHARES = ("past", "present", "figures", "background", "outcome")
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


def design_scores(passages: Sequence[Passage], model: LinearModel) -> list[float]:
    """In the order of DESIGNS, adding up to 1."""
    margins = model.margins(design_terms(passages))
    scores = dict(zip(KINDS, softmax(margins[: len(KINDS)]), strict=True))
    for design, share in zip(REMAINING, softmax(margins[len(KINDS) :]), strict=True):
        scores[design] = scores["remaining"] * share
    return [scores[design] for design in DESIGNS]


def design_terms(passages: Sequence[Passage]) -> set[str]:
    title, *sentences = passages
    terms = {f"title:{word}" for word in title.tokens}
    terms.update(f"##title:{cue}" for cue in title.cues)
    words = Counter(chain.from_iterable(each.tokens for each in passages))
    terms.update(words, [f"often:{word}" for word, count in words.items() if count > 1])
    for each in passages:
        if each.part != "results":  # long, and little but figures
            terms.update(map(" ".join, pairwise(each.tokens)))
    for each in sentences:
        terms.update((f"opens:{' '.join(each.tokens[:2])}", f"heading:{each.heading}"))
    tallies = Counter(chain.from_iterable(map(_traits, sentences)))
    # In steps (1, 2, 4... sentences), as one mention of mice says less than six.
    terms.update(f"#{name}:{step}" for name, n in tallies.items() for step in range(n.bit_length()))
    terms.add(f"#sentences:{len(sentences).bit_length()}")
    if sentences:
        terms.update(f"last:{word}" for word in sentences[-1].tokens)
        terms.update(f"#{name} share:{4 * tallies[name] // len(sentences)}" for name in _SHARES)
    return terms


def _traits(sentence: Passage) -> list[str]:
    traits = [cue if sentence.own else f"other {cue}" for cue in sentence.cues]
    traits += sentence.labels
    traits += [_STYLE[word] for word in _STYLE.keys() & sentence.tokens]
    if sentence.numbers:
        traits += ("figures", "counts people") if counts_people(sentence) else ("figures",)
    return traits


def text_design(passages: Sequence[Passage], scores: Sequence[float]) -> str:
    """The likeliest design by the text alone."""
    own = [each for each in passages if each.own]
    by_design = dict(zip(DESIGNS, scores, strict=True))
    remaining = sum(by_design[design] for design in REMAINING)
    if not _reads_as_protocol(passages):
        by_design["protocol"] = 0
    elif first_with(own, "unstarted"):
        return "protocol"
    if max(REMAINING, key=by_design.__getitem__) == "opinion" and any(map(counts_people, own[1:])):
        by_design["opinion"] = 0
    best = max(by_design, key=by_design.__getitem__)
    if by_design[best] <= remaining:
        best = max(REMAINING, key=by_design.__getitem__)
    return _self_described(best, own) or best


def _self_described(likeliest: str, own: Sequence[Passage]) -> str | None:
    """Among designs that read alike, the authors' own word outranks the model."""
    title = own[0].cues
    if likeliest in ("narrative_review", "opinion", "other") and "guideline" in title:
        return "guideline"
    if likeliest == "systematic_review" and "named_guideline" in title:
        return None if first_with(own[:1], "systematic", "meta") else "guideline"
    if likeliest in (*OBSERVATIONAL, "nonrandomised_trial", "rct"):
        return _clinical_design(likeliest, [each for each in own if each.part != "conclusion"])
    return None


def _clinical_design(likeliest: str, methods: Sequence[Passage]) -> str | None:
    if any(map(_counts_animals, methods)) and not any(map(counts_people, methods)):
        return "animal"
    randomised = first_with(methods, "randomised")
    denied = first_with(methods, "no_randomised", "nonrandomised")
    if likeliest == "rct":
        if first_with(methods[:1], "mendelian"):
            return "other"
        if not randomised and first_with(methods, "retrospective"):
            return "cohort"
        return "nonrandomised_trial" if denied and not randomised else None
    if first_with(methods, "simulated"):
        return "other"
    if denied:
        return None
    if likeliest == "nonrandomised_trial" and randomised:
        return "rct"
    if first_with(methods[:1], "series"):
        return "case_report"
    if likeliest == "cross_sectional" and first_with(methods[:1], "follow_up"):
        return "cohort"
    named = (d for place in (methods[:1], methods) for d, cue in _NAMED if first_with(place, cue))
    return next(named, None)


def _counts_animals(passage: Passage) -> bool:
    return not _ANIMALS.isdisjoint(passage.tokens) and any(
        counted_noun(passage, number, _ANIMALS) is not None for number in passage.numbers
    )


def find_design(
    publication: Publication,
    passages: Sequence[Passage],
    by_text: str,
    scores: Sequence[float],
    model: LinearModel,
) -> Finding:
    design = by_text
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
    column = (*KINDS, *REMAINING).index(design)
    return Finding(design, max(passages, key=lambda p: model.weight_of(p.tokens, column)).support)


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
    announced = first_with(passages[:1], "protocol") or first_with(passages, "planned")
    own = [each for each in passages if each.own]
    has_results = first_with(own, "p_value") or any(
        "result" in each.heading and "%" in each.tokens and "planned" not in each.cues
        for each in own
    )
    return bool(announced) and not has_results
