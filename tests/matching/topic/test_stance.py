import pytest
from hypothesis import given
from hypothesis import strategies as st

from evgrade.matching.topic.stance import Stance, stance


@pytest.mark.parametrize(
    "advice",
    [
        "Give velmarin to adults with gout.",
        "In adults who do not tolerate aspirin, offer velmarin.",
        "Velmarin is recommended for patients who cannot swallow.",
        "Velmarin reduces pain, with no effect on sleep.",
        "Velmarin not only relieves pain (NNT 4) in gout.",
        "If there is no improvement after a week, velmarin should be added.",
        "VELMARIN IMPROVES SURVIVAL",
    ],
)
def test_advice_for(advice):
    assert stance(advice) is Stance.FOR


@pytest.mark.parametrize(
    "advice",
    [
        "Do not give velmarin for gout.",
        "Don’t routinely prescribe velmarin.",
        "Velmarin should not be used in children.",
        "Velmarin is no better than placebo.",
        "Avoid velmarin in gout.",
        "We recommend against velmarin.",
        "Velmarin is ineffective, and should be stopped.",
        "Probably not. Velmarin has little effect on the pain of gout.",
        "Neither velmarin nor tospiride prevents attacks.",
    ],
)
def test_advice_against(advice):
    assert stance(advice) is Stance.AGAINST


@pytest.mark.parametrize(
    "advice",
    [
        "Gout is common in older men.",
        "Velmarin is as effective as tospiride.",
        "Evidence is insufficient to recommend velmarin.",
        "Velmarin reduces pain but does not prevent attacks.",
        "Velmarin relieves the pain of acute gout. Tospiride is ineffective.",
        "Velmarin does not increase the risk of bleeding.",
        "Velmarin should not be withheld from older patients.",
        "",
    ],
)
def test_advice_that_takes_no_side_or_both(advice):
    assert stance(advice) is None


@given(st.sampled_from(["reduce", "prevent", "relieve", "improve"]), st.text("xyz ", max_size=30))
def test_a_denial_turns_the_side(verb, rest):
    assert stance(f"Velmarin can {verb} gout {rest}") is Stance.FOR
    assert stance(f"Velmarin does not {verb} gout {rest}") is Stance.AGAINST
