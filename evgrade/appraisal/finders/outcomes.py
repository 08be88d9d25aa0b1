"""What a study asked, and whether what it measured matters to patients."""

from collections.abc import Sequence

from evgrade.appraisal.finders.tags import tagged
from evgrade.appraisal.text.passages import Finding, Passage, first_with, stated
from evgrade.domain.findings import DISEASE_ORIENTED, PATIENT_ORIENTED
from evgrade.pubmed.publication import Publication

# Surrogates must outnumber patients' outcomes this far: one real outcome is enough for SORT.
_SURROGATE_LEAD = 3
_ENOUGH_MENTIONS = 3


def find_question(publication: Publication, own: Sequence[Passage], design: str) -> Finding | None:
    """Diagnosis or prognosis where the text shows it, and treatment otherwise."""
    of_trials = design == "systematic_review" and first_with(own, "rcts", "randomised", "placebo")
    if (design == "rct" or of_trials) and not first_with(own[:1], "accuracy"):
        return stated("treatment", own, "treatment", "randomised", "rcts")
    framing = [each for each in own if each.part in ("title", "aim")]
    if accuracy := stated("diagnosis", own, "accuracy"):
        return accuracy
    if not first_with(own[:1], "treatment"):
        tag = tagged(publication, "sensitivity and specificity", "predictive value of tests")
        if first_with(own[:1], "diagnosis", "rule"):
            return Finding("diagnosis", {"tag": tag} if tag else own[0].support)
        if prognosis := stated("prognosis", framing, "prognosis"):
            return prognosis
        tag = tagged(publication, "prognosis", "disease progression")
        if tag and design != "nonrandomised_trial":
            return Finding("prognosis", {"tag": tag})
    return stated("treatment", own, "treatment")


def find_outcome_type(own: Sequence[Passage]) -> Finding | None:
    """By the declared main outcomes if they matter to patients, or else by what is reported."""
    measured = [each for each in own if "unmeasured" not in each.cues]
    declared = [each for each in measured if "primary" in each.cues or "outcome" in each.heading]
    # Any drug trial lists nausea and headache, which does not make its outcomes the patient's.
    reported = [
        each
        for each in measured
        if each.part in ("results", "conclusion") and "safety" not in each.cues
    ]
    if _count(declared, "disease") >= _SURROGATE_LEAD * _count(declared, "patient"):
        declared = list({id(each): each for each in declared + reported}.values())
    for passages in (declared, measured):
        patient, disease = _count(passages, "patient"), _count(passages, "disease")
        if patient or disease:
            surrogate = patient < _ENOUGH_MENTIONS and disease >= _SURROGATE_LEAD * patient
            cue = "disease" if surrogate else "patient"
            clearest = max(passages, key=lambda each: _count([each], cue))
            return Finding(DISEASE_ORIENTED if surrogate else PATIENT_ORIENTED, clearest.support)
    return None


def _count(passages: Sequence[Passage], cue: str) -> int:
    """Mentions of a cue that do not just name who was studied, as "patients with pain" does."""
    return sum(
        "with" not in passage.words_before(start, 3) or "associated" in passage.tokens
        for passage in passages
        for name in (cue, f"no_{cue}")
        for start in passage.cues.get(name, ())
    )
