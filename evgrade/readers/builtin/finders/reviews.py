"""What a systematic review included."""

from collections import Counter
from collections.abc import Iterator, Sequence

from evgrade.domain.findings.appraisal import (
    QuestionType,
    ReviewedDesign,
    Source,
)
from evgrade.pubmed.publication import Publication
from evgrade.readers.builtin.choosing import Description, classify, steps
from evgrade.readers.builtin.finders.tags import is_cochrane_review, tagged
from evgrade.readers.builtin.finders.verdicts import STUDIES, find_verdicts
from evgrade.readers.builtin.linear import Models
from evgrade.readers.builtin.text.lexicon import word_set
from evgrade.readers.builtin.text.passages import Finding, Findings, Passage, first_with, stated

REVIEWED = (*ReviewedDesign, None)
_OBSERVED = word_set("observa cohort case retrosp prospec cross longitu qualita")  # by stem
_CONTROLLED = word_set("control clinica placebo double nonrand non quasi")


def find_review(
    publication: Publication,
    passages: Sequence[Passage],
    question: QuestionType,
    study_count: int | None,
    models: Models,
) -> Findings:
    own = [each for each in passages if each.own]
    scope = describe_scope(passages, question)
    found = find_review_kind(publication, own)
    found["reviewed_design"] = classify(scope, models["reviewed_design"], REVIEWED)
    return found | find_verdicts(passages, study_count, models)


def find_review_kind(publication: Publication, own: Sequence[Passage]) -> Findings:
    found: Findings = {"meta_analysis": stated(True, own, "meta")}
    if tag := tagged(publication, "meta-analysis", "network meta-analysis"):
        found["meta_analysis"] = Finding(True, Source("tag", tag=tag))
    if is_cochrane_review(publication):
        found["cochrane"] = Finding(True, Source("tag", tag=publication.journal))
    return found


def describe_scope(passages: Sequence[Passage], question: QuestionType) -> Description:
    """Above all, the words before each mention of studies."""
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
        bool(first_with(scope, *cues))
        for cues in (
            ("rcts", "no_rcts", "randomised"),
            ("quasi", "no_randomised", "no_rcts", "nonrandomised"),
            ("observational", "cohort", "case_control", "cross_sectional", "series"),
            ("trials", "double_blind", "placebo"),
        )
    ]
    overall = {f"##{question}", f"##named:{named}", f"##named:{named[:2]}", *steps(tallies)}
    overall.add(f"##named:{named[0]} {named[2]} {question == QuestionType.TREATMENT}")
    overall.update(f"#title:{cue}" for cue in passages[0].cues)
    overall.update(f"#title:{stem}" for stem in passages[0].stems)
    overall.update(f"#{cue} in {each.part}" for each in passages for cue in each.cues)
    overall.update(stem for each in passages for stem in each.stems)
    counted = [kind for each in scope for kind in _counted(each)]
    overall.update((f"##counted:{sorted(set(counted))}", f"##counted first:{counted[:1]}"))
    overall.update(f"##counted {kind} with {named[:3]}" for kind in counted[:1])
    if any(_turns_away(each) for each in scope):
        overall.add("###turns away quasi")
    return Description(described, overall)


def _counted(passage: Passage) -> Iterator[str]:
    """The kinds of study that it gives a number of. What was found outranks what was sought."""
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


def _turns_away(passage: Passage) -> bool:
    return "quasi" in passage.cues and "excluded" in passage.tokens
