"""What a study asked, and whether what it measured matters to patients."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

from evgrade.domain.findings.appraisal import (
    DISEASE_ORIENTED,
    PATIENT_ORIENTED,
    WHOLE_RECORD,
    Design,
    QuestionType,
)
from evgrade.readers.builtin.choosing import Description, classify, marked, steps
from evgrade.readers.builtin.linear import LinearModel, Terms
from evgrade.readers.builtin.text.outcome_phrases import OUTCOMES as OUTCOME_CUES
from evgrade.readers.builtin.text.passages import Finding, Passage, first_with

QUESTIONS = tuple(QuestionType)
OUTCOMES = (PATIENT_ORIENTED, DISEASE_ORIENTED, None)
# A missed surrogate can earn an A, which is the worse mistake.
_SURROGATE_ODDS = 1.7
# A test's accuracy is neither kind of outcome, and SORT ranks such studies by their methods.
_ACCURACY_ODDS = 0.5
_KINDS = frozenset({"patient", "disease", "no_patient", "no_disease"})
_KEY_ZONES = ("title", "aim", "primary", "conclusion")


def describe_topic(passages: Sequence[Passage], design: Design) -> Description:
    """The declared primary outcome, the aim and the conclusion count apart from the rest."""
    described = []
    words = Counter(chain.from_iterable(each.stems for each in passages))
    cues: Counter[str] = Counter()
    for passage in passages:
        zone, terms = zone_of(passage), set(passage.stems)
        if zone in _KEY_ZONES:
            terms.update(list(marked("key:", terms)))
        if passage.own:
            for cue, starts in passage.cues.items():
                cues[cue] += len(starts)
                cues[f"{cue} in {zone}"] += len(starts)
                terms.add(f"#{cue}:0")
            described.append((passage, terms))
    overall = {*words, *steps(cues), f"##{design}", *_balance(passages)}
    repeated = [word for word, count in words.items() if count > 1]
    overall.update(marked("twice:", repeated), [f"often:{w}" for w in repeated if words[w] > 3])
    return Description(described, overall)


def zone_of(passage: Passage) -> str:
    if "primary" in passage.cues or "outcome" in passage.heading:
        return "primary"
    # Any drug trial lists nausea and headache, which does not make its outcomes the patient's.
    return "safety" if "safety" in passage.cues and passage.part == "results" else passage.part


def _balance(passages: Sequence[Passage]) -> Terms:
    """Which kind of outcome each zone names, and how they weigh up in all."""
    tallies: Counter[tuple[str, str]] = Counter()
    for passage in passages:
        names_outcome = not _KINDS.isdisjoint(passage.cues)
        if passage.own and names_outcome and "unmeasured" not in passage.cues:
            zone = zone_of(passage)
            for kind in ("patient", "disease"):
                mentions = _mentions(passage, kind)
                tallies[zone, kind] += mentions
                tallies["all", kind] += mentions * (zone != "safety")
    terms = set()
    for zone in {zone for zone, _ in tallies}:
        patient, disease = tallies[zone, "patient"], tallies[zone, "disease"]
        if patient or disease:
            terms.add(f"##{zone} surrogates:{round(3 * disease / (patient + disease))}")
    return terms


def _mentions(passage: Passage, cue: str) -> int:
    """Those that do not just name who was studied, as "patients with pain" does."""
    return sum(
        "with" not in passage.words_before(start, 3) or "associated" in passage.tokens
        for name in (cue, f"no_{cue}")
        for start in passage.cues.get(name, ())
    )


def find_outcome_type(topic: Description, question: QuestionType, model: LinearModel) -> Finding:
    accuracy = _ACCURACY_ODDS if question == QuestionType.DIAGNOSIS else 0
    found = classify(topic, model, OUTCOMES, {DISEASE_ORIENTED: _SURROGATE_ODDS, None: accuracy})
    # A guess from a title or a line that names no outcome would make a study level 3 for nothing.
    passages = [passage for passage, _ in topic.passages]
    if found.runner_up and len(passages) < 3 and not first_with(passages, *OUTCOME_CUES):
        return Finding(None, WHOLE_RECORD, (found.value,))
    return found
