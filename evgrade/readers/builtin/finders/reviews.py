"""Finds what a systematic review included, and what kind of review it is."""

from collections import Counter
from collections.abc import Iterator, Sequence

from evgrade.domain.findings.appraisal import (
    QuestionType,
    ReviewedDesign,
    Source,
)
from evgrade.pubmed.publication import Publication
from evgrade.readers.builtin.classification import (
    BatchFeatures,
    Classified,
    RecordFeatures,
    count_features,
)
from evgrade.readers.builtin.finders.publication_types import find_tag, is_cochrane_review
from evgrade.readers.builtin.finders.review_verdicts import STUDIES
from evgrade.readers.builtin.linear_model import LinearModel
from evgrade.readers.builtin.text.lexicon import word_set
from evgrade.readers.builtin.text.passages import (
    Finding,
    Findings,
    Passage,
    finding_if_cued,
    first_with_cue,
)

REVIEWED = (*ReviewedDesign, None)
_OBSERVED = word_set("observa cohort case retrosp prospec cross longitu qualita")  # by stem
_CONTROLLED = word_set("control clinica placebo double nonrand non quasi")


def find_reviewed_designs(
    reviews: Sequence[Sequence[Passage]], questions: Sequence[QuestionType], model: LinearModel
) -> list[Finding]:
    """Find the design of the studies that each review included."""
    scopes = BatchFeatures.of(list(map(describe_scope, reviews, questions)))
    return list(map(Classified(scopes, model, REVIEWED).finding, range(len(reviews))))


def find_review_kind(publication: Publication, own: Sequence[Passage]) -> Findings:
    """Find whether it is a meta-analysis, and whether it is a Cochrane review."""
    found: Findings = {"meta_analysis": finding_if_cued(True, own, "meta")}
    if tag := find_tag(publication, "meta-analysis", "network meta-analysis"):
        found["meta_analysis"] = Finding(True, Source("tag", tag=tag))
    if is_cochrane_review(publication):
        found["cochrane"] = Finding(True, Source("tag", tag=publication.journal))
    return found


def describe_scope(passages: Sequence[Passage], question: QuestionType) -> RecordFeatures:
    """Describe a review to the model of its studies' design, by the words that qualify them."""
    described = []
    tallies: Counter[str] = Counter()
    scope = [each for each in passages if each.own and each.part != "conclusion"]
    for passage in scope:
        terms = {*passage.stems, *(f"#{cue}:0" for cue in passage.cues)}
        tallies.update(passage.cues.keys())
        for at, word in enumerate(passage.tokens):
            if word in STUDIES:
                tallies[word] += 1
                terms.update(f"#near:{stem}" for stem in passage.stems[max(at - 4, 0) : at + 1])
                terms.add(f"#pair:{' '.join(passage.stems[max(at - 1, 0) : at + 1])}")
        described.append((passage, terms))
    named = [
        bool(first_with_cue(scope, *cues))
        for cues in (
            ("rcts", "no_rcts", "randomised"),
            ("quasi", "no_randomised", "no_rcts", "nonrandomised"),
            ("observational", "cohort", "case_control", "cross_sectional", "series"),
            ("trials", "double_blind", "placebo"),
        )
    ]
    overall = {
        f"##{question}",
        f"##named:{named}",
        f"##named:{named[:2]}",
        *count_features(tallies),
    }
    overall.add(f"##named:{named[0]} {named[2]} {question == QuestionType.TREATMENT}")
    overall.update(f"#title:{cue}" for cue in passages[0].cues)
    overall.update(f"#title:{stem}" for stem in passages[0].stems)
    overall.update(f"#{cue} in {each.part}" for each in passages for cue in each.cues)
    overall.update(stem for each in passages for stem in each.stems)
    counted = [kind for each in scope for kind in _counted_designs(each)]
    overall.update((f"##counted:{sorted(set(counted))}", f"##counted first:{counted[:1]}"))
    overall.update(f"##counted {kind} with {named[:3]}" for kind in counted[:1])
    if any(_excludes_quasi_trials(each) for each in scope):
        overall.add("###turns away quasi")
    return RecordFeatures(described, overall)


def _counted_designs(passage: Passage) -> Iterator[str]:
    """List the designs of which the passage gives a number of studies."""
    for number in passage.numbers:
        following = passage.tokens[number.end : number.end + 7]
        noun = next((at for at, word in enumerate(following) if word in STUDIES), None)
        if noun is None or not number.value.is_integer():
            continue
        named = set(passage.stems[number.end : number.end + noun + 1])
        if named & _OBSERVED and not named & {"randomi", "trials"}:
            yield "observational"
        elif named & {"randomi", "rcts", "rct"} and not named & {"non", "quasi"}:
            yield "randomised"
        elif named & _CONTROLLED or following[noun].startswith("trial"):
            yield "trials"


def _excludes_quasi_trials(passage: Passage) -> bool:
    return "quasi" in passage.cues and "excluded" in passage.tokens
