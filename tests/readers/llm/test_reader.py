import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evgrade.domain.errors import EvgradeError
from evgrade.domain.findings.appraisal import Effect, Measure
from evgrade.graders.studies import analyse
from evgrade.pubmed.publication import Publication, Section
from evgrade.readers.appraised_record import AppraisedRecord, quote
from evgrade.readers.llm.answers import FindingsAnswer
from evgrade.readers.llm.quotations import locate, whole_sentences
from evgrade.readers.llm.reader import LlmReader
from evgrade.readers.llm.verification import verified_findings
from evgrade.readers.registry import get_reader
from tests.support.chat import findings, stance

METHODS = (
    "In this double-blind trial, 412 adults with gout were randomised to zorvane (n = 210) or "
    "placebo (n = 202). Forty-two left within two years."
)
RESULTS = "Zorvane reduced  pain (mean difference \u22121.4 points, 95% CI \u22122.0 to \u22120.8)."
TRIAL = Publication(
    900000001,
    "Zorvane for gout: an invented trial.",
    (Section("METHODS", "METHODS", METHODS), Section("RESULTS", "RESULTS", RESULTS)),
    publication_types=("Randomized Controlled Trial",),
)
ARMS = [{"quote": "zorvane (n = 210)", "value": 210}, {"quote": "(n = 202)", "value": 202}]
EFFECT = {
    "quote": "mean difference -1.4 points, 95% CI -2.0 to -0.8",
    **{"measure": "MD", "estimate": -1.4, "low": -2, "high": -0.8},
    **{"confidence": 95, "unit": "points", "outcome": None},
}


def answering(answer):
    return LlmReader("stand-in", lambda question: json.dumps(answer))


def read(record=TRIAL, **stated):
    [study] = analyse([record], (), answering(findings(**stated)))
    shown = AppraisedRecord(record, study.sentences, study.appraisal).findings
    return study.appraisal, {each.name: each for each in shown}


@pytest.mark.parametrize(
    ("name", "stated", "value"),
    [
        ("sample_size", (412, "412 adults"), 412),
        ("sample_size", (42, "forty-two left"), 42),
        ("sample_size", (412, "412 children"), None),
        ("sample_size", (12, "12 adults"), None),
        ("sample_size", (500, "412 adults"), None),
        ("sample_size", {"quote": "(n = 210)", "value": 412, "arms": ARMS}, 412),
        ("sample_size", {"quote": "(n = 210)", "value": 413, "arms": ARMS}, None),
        (
            "sample_size",
            {
                "quote": "(n = 210)",
                "value": 510,
                "arms": [ARMS[0], {"quote": "(n = 202)", "value": 300}],
            },
            None,
        ),
        ("study_count", (0, "412 adults"), None),
        ("follow_up", {"quote": "two years", "value": 2, "unit": "years"}, 24),
        ("follow_up", {"quote": "two years", "value": 2, "unit": "weeks"}, None),
        ("effect", EFFECT, Effect(Measure.MEAN_DIFFERENCE, -1.4, -2, -0.8, 95, "points")),
        ("effect", EFFECT | {"estimate": 1.4, "low": 0.8, "high": 2}, None),
        ("effect", EFFECT | {"high": -0.7}, None),
        ("effect", EFFECT | {"outcome": "death"}, None),
        ("design", ("rct", "METHODS: In this double-blind trial"), "rct"),
        ("design", ("rct", "randomized controlled trial"), "rct"),
        ("design", ("rct", "adults ... were randomised"), None),
        ("design", ("rct", "in this"), None),
        ("design", ("rct", ""), None),
        ("main_outcome", "REDUCED PAIN", "reduced pain"),
        ("intervention", "zorvane for gout", "Zorvane for gout"),
    ],
)
def test_a_finding_holds_only_if_the_record_bears_it_out(name, stated, value):
    answer = FindingsAnswer.model_validate(findings(**{name: stated}))
    [found] = verified_findings(answer, TRIAL).values()
    assert (found and found.value) == value


@given(
    st.text(max_size=30)
    | st.builds(lambda a, b: TRIAL.abstract[a : a + b], st.integers(0, 230), st.integers(1, 90))
)
def test_what_is_shown_as_a_quotation_is_always_the_record_s(text):
    if source := locate(text, TRIAL):
        shown = quote(TRIAL, whole_sentences(source, TRIAL))
        assert shown in " ".join(f"{TRIAL.title} {TRIAL.abstract}".split())
        assert quote(TRIAL, source) in shown


def test_each_finding_names_its_reader_and_an_invented_quotation_changes_nothing():
    study, shown = read(
        sample_size=(9000, "9000 adults"),
        concealment=("met", "sealed envelopes"),
        blinding=("met", "double-blind trial"),
    )
    assert (study.sample_size, study.concealment) == (412, "not_reported")
    assert (shown["sample_size"].reader, shown["sample_size"].unsure) == ("builtin", False)
    assert (shown["blinding"].reader, shown["blinding"].unsure) == ("llm", False)
    assert shown["blinding"].text == METHODS.partition(" Forty")[0]


def test_not_stated_makes_a_finding_unsure_but_never_removes_it():
    study, shown = read()
    assert (study.design, study.sample_size, study.blinding) == ("rct", 412, "met")
    assert study.unsure["sample_size"] is None
    assert shown["sample_size"].reader == "builtin"


def test_a_difference_that_could_change_the_grade_is_unsure():
    assert read(sample_size=(42, "Forty-two left"))[0].unsure["sample_size"] == 412
    assert "sample_size" not in read(sample_size=(210, "n = 210"))[0].unsure


def test_the_model_s_design_decides_which_findings_apply():
    study, _ = read(design=("opinion", "an invented trial"), sample_size=(412, "412 adults"))
    assert (study.design, study.unsure["design"], study.sample_size) == ("opinion", "rct", None)
    assert read(study_count=(2, "two years"))[0].study_count is None


def test_a_record_without_an_abstract_is_not_sent():
    [study] = analyse([Publication(900000002, "A trial.")], (), get_reader("llm", "stand-in"))
    assert study.appraisal.sources["design"].reader == "builtin"
    with pytest.raises(EvgradeError, match="Only a job"):
        analyse([TRIAL], (), get_reader("llm", "stand-in"))


def test_a_stance_quotes_the_whole_sentence_and_names_only_a_real_difference():
    claim = "Zorvane eases gout in children."
    for phrase, named in (("Children", "children"), ("gout", None), ("infants", None)):
        difference = {"kind": "population", "phrase": phrase}
        judged = answering(stance("neither", "412 adults", difference=difference)).judge_claim(
            claim, TRIAL
        )
        assert (judged.stance, judged.phrase, judged.reader) == ("neither", named, "llm")
        assert judged.quote.startswith("In this double-blind trial")


def test_a_stance_without_a_true_quotation_leaves_the_built_in_one():
    claim = "Zorvane reduces pain in gout."
    builtin = get_reader().judge_claim(claim, TRIAL)._replace(reader="builtin")
    assert builtin.stance == "supports"
    assert answering(stance("opposes", "Zorvane failed")).judge_claim(claim, TRIAL) == builtin
    silent = answering(stance("neither", None)).judge_claim(claim, TRIAL)
    assert silent == builtin._replace(sure=False)
