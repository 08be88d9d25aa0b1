import json

import pytest

from evgrade.domain.errors import InputError
from evgrade.domain.findings.appraisal import Appraisal, Design, Effect, Measure, parse_finding
from evgrade.domain.findings.limitations import Shortfall
from evgrade.scales.sort.levels import shortfalls, with_level

TRIAL = Appraisal(
    900000001, Design.RCT, sample_size=400, outcome_type="patient_oriented", blinding="met"
)


def test_findings_survive_storage_with_their_types():
    effect = Effect(Measure.RISK_RATIO, 0.8, 0.7, 0.91, 95)
    found = Appraisal(900000001, effect=effect, unsure={"design": "cohort", "sample_size": None})
    loaded = Appraisal.from_json(found.to_json())
    assert loaded == found
    assert loaded.design is Design.OTHER
    assert str(loaded.effect) == "RR 0.80 (95% CI 0.70 to 0.91)"


def test_the_level_is_not_stored_with_the_findings():
    assert "level" not in json.loads(with_level(TRIAL).to_json())


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("design", " Case-control", "case_control"),
        ("sample_size", "1,204", 1204),
        ("sample_size", "none", None),
        ("follow_up_months", "1.5", 1.5),
        ("multicentre", "False", False),
    ],
)
def test_a_typed_value_is_understood(name, text, value):
    assert parse_finding(name, text) == value


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("year", "1999", "cannot be corrected"),
        ("level", "4", "1, 2, 3"),
        ("design", "none", "systematic_review, rct"),
        ("sample_size", "-4", "a whole number"),
        ("sample_size", "1,2", "a whole number"),
        ("follow_up_months", "nan", "a number"),
    ],
)
def test_a_wrong_value_is_refused_with_the_choices(name, text, message):
    with pytest.raises(InputError, match=message):
        parse_finding(name, text)


@pytest.mark.parametrize(
    ("corrections", "level", "causes"),
    [
        ({}, 1, ()),
        ({"sample_size": 40}, 2, (Shortfall.SMALL,)),
        ({"design": "cohort"}, 2, (Shortfall.NOT_RANDOMISED,)),
        ({"design": "protocol"}, None, ()),
        ({"outcome_type": "disease_oriented"}, 3, (Shortfall.DISEASE_ORIENTED,)),
        ({"study_quality": "limited"}, 2, (Shortfall.LIMITED_OVERALL,)),
        ({"blinding": "not_reported"}, 2, (Shortfall.NO_SAFEGUARDS,)),
        ({"blinding": "not_reported", "study_quality": "good"}, 1, ()),
        ({"attrition": "not_met", "study_quality": "good"}, 2, (Shortfall.HIGH_ATTRITION,)),
    ],
)
def test_the_level_follows_a_correction(corrections, level, causes):
    study = with_level(TRIAL.corrected(corrections))
    assert (study.level, shortfalls(study)) == (level, causes)


def test_a_protocol_that_a_person_calls_a_trial_counts_again():
    assert TRIAL.corrected({"design": "protocol"}).corrected({"design": "rct"}).excluded is None


def test_the_appraisers_overall_judgement_lapses_with_what_it_rested_on():
    judged = TRIAL.changed(study_quality="limited")
    assert judged.corrected({"sample_size": 410}).study_quality == "limited"
    assert judged.corrected({"sample_size": 4000}).study_quality is None
    assert judged.corrected({"concealment": "met"}).study_quality is None
    by_person = TRIAL.corrected({"study_quality": "limited"})
    assert by_person.corrected({"sample_size": 4000}).study_quality == "limited"


@pytest.mark.parametrize(("name", "value"), [("sample_size", 300), ("level", 2)])
def test_a_whole_number_may_come_from_a_data_frame_as_a_float(name, value):
    assert repr(parse_finding(name, str(float(value)))) == repr(value)
