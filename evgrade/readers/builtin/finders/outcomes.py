"""Finds what kind of question a study asked, and whether its outcomes matter to patients."""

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
from evgrade.readers.builtin.classification import (
    RecordFeatures,
    classify,
    count_features,
    prefixed,
)
from evgrade.readers.builtin.linear_model import LinearModel, Terms
from evgrade.readers.builtin.text.outcome_phrases import OUTCOMES as OUTCOME_CUES
from evgrade.readers.builtin.text.passages import Finding, Passage, first_with_cue

QUESTIONS = tuple(QuestionType)
OUTCOMES = (PATIENT_ORIENTED, DISEASE_ORIENTED, None)
# A missed surrogate can earn an A, which is the worse mistake.
_SURROGATE_ODDS = 1.7
# A test's accuracy is neither kind of outcome, and SORT ranks such studies by their methods.
_ACCURACY_ODDS = 1.0
_KINDS = frozenset({"patient", "disease", "no_patient", "no_disease"})
_KEY_ZONES = ("title", "aim", "primary", "conclusion")


def describe_topic(passages: Sequence[Passage], design: Design) -> RecordFeatures:
    """Describe a record to the question and outcome models, counting key sentences apart."""
    described = []
    words = Counter(chain.from_iterable(each.stems for each in passages))
    cues: Counter[str] = Counter()
    for passage in passages:
        zone, terms = zone_of(passage), set(passage.stems)
        if zone in _KEY_ZONES:
            terms.update(list(prefixed("key:", terms)))
        if passage.own:
            for cue, starts in passage.cues.items():
                cues[cue] += len(starts)
                cues[f"{cue} in {zone}"] += len(starts)
                terms.add(f"#{cue}:0")
            described.append((passage, terms))
    overall = {*words, *count_features(cues), f"##{design}", *_surrogate_share_terms(passages)}
    repeated = [word for word, count in words.items() if count > 1]
    overall.update(prefixed("twice:", repeated), [f"often:{w}" for w in repeated if words[w] > 3])
    return RecordFeatures(described, overall)


def zone_of(passage: Passage) -> str:
    """Name a passage's zone: "primary" or "safety" if it tells of such outcomes, else its part."""
    if "primary" in passage.cues or "outcome" in passage.heading:
        return "primary"
    # Any drug trial lists nausea and headache, which does not make its outcomes the patient's.
    return "safety" if "safety" in passage.cues and passage.part == "results" else passage.part


def _surrogate_share_terms(passages: Sequence[Passage]) -> Terms:
    """Describe what share of the outcomes named in each zone are surrogates."""
    tallies: Counter[tuple[str, str]] = Counter()
    for passage in passages:
        names_outcome = not _KINDS.isdisjoint(passage.cues)
        if passage.own and names_outcome and "unmeasured" not in passage.cues:
            zone = zone_of(passage)
            for kind in ("patient", "disease"):
                mentions = _count_mentions(passage, kind)
                tallies[zone, kind] += mentions
                tallies["all", kind] += mentions * (zone != "safety")
    terms = set()
    for zone in {zone for zone, _ in tallies}:
        patient, disease = tallies[zone, "patient"], tallies[zone, "disease"]
        if patient or disease:
            terms.add(f"##{zone} surrogates:{round(3 * disease / (patient + disease))}")
    return terms


def _count_mentions(passage: Passage, cue: str) -> int:
    """Count a cue's mentions, except where it only names who was studied: "patients with pain"."""
    return sum(
        "with" not in passage.words_before(start, 3) or "associated" in passage.tokens
        for name in (cue, f"no_{cue}")
        for start in passage.cues.get(name, ())
    )


def find_outcome_type(topic: RecordFeatures, question: QuestionType, model: LinearModel) -> Finding:
    """Classify the study's outcomes as patient-oriented, disease-oriented or neither."""
    accuracy = _ACCURACY_ODDS if question == QuestionType.DIAGNOSIS else 0
    found = classify(topic, model, OUTCOMES, {DISEASE_ORIENTED: _SURROGATE_ODDS, None: accuracy})
    # A guess from a title or a line that names no outcome would make a study level 3 for nothing.
    passages = [passage for passage, _ in topic.passages]
    if found.runner_up and len(passages) < 3 and not first_with_cue(passages, *OUTCOME_CUES):
        return Finding(None, WHOLE_RECORD, (found.value,))
    return found
