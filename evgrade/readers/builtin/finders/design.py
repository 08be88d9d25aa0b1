"""Finds a study's design, by a model of the text and, where a record has them, NLM's tags."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from evgrade.domain.findings.appraisal import DESIGNS, WHOLE_RECORD, Design, Source
from evgrade.learning.calibration import softmax
from evgrade.pubmed.publication import Publication
from evgrade.pubmed.publication_status import is_cochrane_protocol
from evgrade.readers.builtin.classification import (
    BatchFeatures,
    Classified,
    count_features,
    likeliest_value,
)
from evgrade.readers.builtin.finders.publication_types import design_tag, is_cochrane_review
from evgrade.readers.builtin.linear_model import LinearModel, Terms
from evgrade.readers.builtin.text.counts import Count
from evgrade.readers.builtin.text.passages import (
    Finding,
    Passage,
    PassageBatch,
    finding_if_cued,
    first_with_cue,
)
from evgrade.tokens import Tokens

# The words to quote for each design.
_CUES = {
    "systematic_review": ("systematic", "meta", "searched"),
    "rct": ("randomised", "double_blind"),
    "nonrandomised_trial": ("no_randomised", "nonrandomised", "exploratory", "open_label"),
    "cohort": ("host_trial", "cohort", "prospective", "retrospective"),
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
_NAMES = {
    *("systematic", "meta", "randomised", "no_randomised", "nonrandomised", "named_cohort"),
    *("case_control", "named_cross_sectional", "series", "retrospective", "simulated", "accuracy"),
}
# Records that are known only to be observational teach the model to see cohorts too readily.
_COHORT_ODDS = 0.45
_SHARES = ("past", "present", "figures", "background", "outcome")
_METHOD_HEADINGS = ("studies", "method", "as topic", "specificity", "surveys", "humans", "animals")


class DesignResult(NamedTuple):
    finding: Finding
    by_text: Design
    scores: list[float]  # by the text alone, in the order of DESIGNS, adding up to 1


def describe_designs(batch: PassageBatch, counts: Sequence[Sequence[Count]]) -> BatchFeatures:
    """Describe each record's text to the design model."""
    record, places = batch.groups.owner, np.arange(len(batch.passages))
    is_title = places == batch.groups.starts[record]
    is_last = ~is_title & (places + 1 == batch.groups.offsets[record + 1])
    # Results are long, and little but figures.
    is_prose = [each.part != "results" for each in batch.passages]
    stems = batch.stems
    overall = [
        batch.distinct_stems,
        batch.repeated_stems(2).prefixed("often:"),
        stems.in_rows(is_title).prefixed("title:").regrouped(record),
        stems.in_rows(is_last).prefixed("last:").regrouped(record),
        stems.in_rows(is_prose).pairs().regrouped(record),
        Tokens.listed(list(map(_structure_terms, batch.records, counts))),
    ]
    return BatchFeatures(batch.own, [batch.own_stems], overall)


def _structure_terms(passages: Sequence[Passage], counts: Sequence[Count]) -> Terms:
    """Describe a record's cues, headings, counts and style."""
    title, *sentences = passages
    terms = {f"##title:{cue}" for cue in title.cues}
    for each in sentences:
        terms.update((f"opens:{' '.join(each.stems[:2])}", f"heading:{each.heading}"))
        if each.own and each.part != "conclusion":
            terms.update(map("##says:".__add__, _NAMES.intersection(each.cues)))
    tallies = Counter(chain.from_iterable(map(_traits, sentences)))
    tallies.update(f"counts {count.kind}" for count in counts)
    most = max((count.value for count in counts if count.kind in ("PEOPLE", "n=")), default=0)
    terms.update(count_features(tallies), count_features({"people": most}))
    terms.add(f"#sentences:{len(sentences).bit_length()}")
    if sentences:
        terms.update(f"#{name} share:{4 * tallies[name] // len(sentences)}" for name in _SHARES)
    return terms


def _traits(sentence: Passage) -> list[str]:
    """List a sentence's cues, labels and marks of style."""
    cues = sentence.cues if sentence.own else map("other ".__add__, sentence.cues)
    styles = map(_STYLE.__getitem__, _STYLE.keys() & sentence.tokens)
    return [*cues, *sentence.roles, *styles, *["figures"] * bool(sentence.numbers)]


def tag_terms(publication: Publication) -> Terms:
    """Describe a record's publication types and MeSH headings to the design model."""
    terms = {f"#type:{name.casefold()}" for name in publication.publication_types}
    terms = {term for term in terms if "journal" not in term and "support" not in term}
    headings = map(str.casefold, publication.mesh)
    terms.update(f"#mesh:{name}" for name in headings if name.endswith(_METHOD_HEADINGS))
    if tag := design_tag(publication):
        terms.add(f"##tag:{tag.designs[0]} of {len(tag.designs)}")
    return terms


def find_designs(
    publications: Sequence[Publication],
    batch: PassageBatch,
    counts: Sequence[Sequence[Count]],
    model: LinearModel,
) -> list[DesignResult]:
    """Choose each design from the model's scores, the authors' own words and NLM's tags."""
    text = Classified(describe_designs(batch, counts), model, DESIGNS)
    tags = list(map(tag_terms, publications))
    # Tags are facts, which leave the weights of words as they are, so their margins just add.
    with_tags = softmax(text.scores.margins + model.margins(tags) - model.bias).tolist()
    return [
        _choose_design(
            publication,
            batch.records[at],
            counts[at],
            text.chances[at],
            with_tags[at] if tags[at] else None,
            partial(text.best_source, at),
        )
        for at, publication in enumerate(publications)
    ]


def _choose_design(
    publication: Publication,
    passages: Sequence[Passage],
    counts: Sequence[Count],
    scores: list[float],
    scores_with_tags: list[float] | None,
    best_source: Callable[[Design], Source],
) -> DesignResult:
    chances = _possible_designs(scores, passages, counts)
    by_text, _ = likeliest_value(chances)
    if scores_with_tags:
        chances = _possible_designs(scores_with_tags, passages, counts)
    if settled := _designs_allowed_by_tags(publication, len(passages) > 1, by_text):
        chances = {design: chances.get(design, 0) + 1e-9 for design in settled}
    design, runner_up = likeliest_value(chances)
    if is_cochrane_protocol(publication):
        opening = first_with_cue(passages, "planned") or passages[:2][-1]
        return DesignResult(Finding(Design.PROTOCOL, opening.source), Design.PROTOCOL, scores)
    # A bare title reads like a review's, which is no ground to say so of an unread abstract.
    unread = len(passages) == 1 and publication.abstract
    if unread and not settled and not first_with_cue(passages, *_CUES.get(design, ())):
        return DesignResult(Finding(Design.OTHER, WHOLE_RECORD, (design,)), by_text, scores)
    source = _stated_source(design, publication, passages) or best_source(design)
    return DesignResult(Finding(design, source, runner_up), by_text, scores)


def _possible_designs(
    scores: Sequence[float], passages: Sequence[Passage], counts: Sequence[Count]
) -> dict[Design, float]:
    """Give each design's probability, leaving out those that the authors' own words rule out."""
    chances = dict(zip(DESIGNS, scores, strict=True))
    chances[Design.COHORT] *= _COHORT_ODDS
    own = [each for each in passages if each.own]
    if not _reads_as_protocol(passages):
        del chances[Design.PROTOCOL]
    elif first_with_cue(own, "unstarted"):
        return {Design.PROTOCOL: 1}
    for named, mistaken in _self_described(own, counts):
        chances[named] = sum(chances.pop(each, 0) for each in (named, *mistaken))
    return chances


def _self_described(
    own: Sequence[Passage], counts: Sequence[Count]
) -> Iterator[tuple[Design, tuple[Design, ...]]]:
    """List each design that the authors name, with the designs that could be mistaken for it."""
    title = own[0].cues
    done = [each for each in own if each.part != "conclusion"]
    methods = [each for each in done if each.part != "results"]
    denial = first_with_cue(methods, "no_randomised")
    if first_with_cue(methods, "host_trial") and "randomised" not in title:
        yield Design.COHORT, (Design.RCT,)
    elif denial and not first_with_cue(own, "randomised"):
        alike = (Design.RCT, Design.COHORT) if "trial" in denial.tokens else (Design.RCT,)
        yield Design.NONRANDOMISED_TRIAL, alike
    elif first_with_cue(methods, "retrospective") and not first_with_cue(
        done, "randomised", "double_blind"
    ):
        yield Design.COHORT, (Design.RCT,)
    elif not first_with_cue(own, "no_randomised", "nonrandomised") and any(
        count.kind == "PEOPLE" and count.stage == "ALLOTTED" and "randomised" in count.passage.cues
        for count in counts
    ):
        yield Design.RCT, (Design.NONRANDOMISED_TRIAL,)
    if "case_control" in title:
        yield Design.CASE_CONTROL, (Design.COHORT, Design.CROSS_SECTIONAL)
    elif "follow_up" in title and not first_with_cue(own, "named_cross_sectional"):
        yield Design.COHORT, (Design.CROSS_SECTIONAL,)
    if any(map(_counts_animals, methods)) and all(count.kind != "PEOPLE" for count in counts):
        yield Design.ANIMAL, (Design.RCT, Design.NONRANDOMISED_TRIAL)


def _counts_animals(passage: Passage) -> bool:
    animals = passage.cues.get("animal", ())
    return any(0 <= at - number.end < 3 for at in animals for number in passage.numbers)


def _designs_allowed_by_tags(
    publication: Publication, has_text: bool, by_text: Design
) -> list[Design]:
    """List the designs to which reliable tags confine the choice. Empty if they are only hints."""
    tag = design_tag(publication)
    # Before 2019 a protocol was tagged as the study that it plans.
    if tag is None or by_text == Design.PROTOCOL:
        return []
    certain = is_cochrane_review(publication) or tag.designs[0] in ("protocol", "animal")
    if certain or (not has_text and tag.designs[0] != "other"):
        return list(map(Design, tag.designs))
    if tag.designs[0] in ("guideline", "systematic_review") and by_text == Design.NARRATIVE_REVIEW:
        return [Design(tag.designs[0])]
    return []


def _stated_source(
    design: Design, publication: Publication, passages: Sequence[Passage]
) -> Source | None:
    """Find the tag or passage that names the design, if there is one."""
    tag = design_tag(publication)
    if tag and design == tag.designs[0] != Design.OTHER:
        return Source("tag", tag=tag.name)
    own = [each for each in passages if each.own]
    for cue in _CUES.get(design, ()):
        if found := finding_if_cued(design, own, cue):
            return found.source
    return None


def _reads_as_protocol(passages: Sequence[Passage]) -> bool:
    """Whether the text announces a plan and reports no results."""
    announced = first_with_cue(passages[:1], "protocol") or first_with_cue(passages, "planned")
    own = [each for each in passages if each.own]
    has_results = first_with_cue(own, "p_value") or any(
        "result" in each.heading and "%" in each.tokens and "planned" not in each.cues
        for each in own
    )
    return bool(announced) and not has_results
