"""An upgrade brings a new appraiser and a new starter, and changes nothing until it is asked to."""

import pytest

from evgrade.readers.registry import get_reader

ADVICE = "`evgrade models promote starter`"
TELLING = (
    ("db", "upgrade"),
    ("models", "show"),
    ("models", "list"),
    ("regrade", "--changed", "--offline"),
)
FINDINGS = """SELECT collection, item_id, citation_number, design, level, sample_size, outcome_type,
    appraiser FROM reporting.item_publications WHERE design IS NOT NULL ORDER BY 1, 2, 3"""


def active(cli):
    return cli.rows("models", "show")[0]["model"]


def changes(cli, since):
    """The cause of each later change of grade, and whether its model had changed."""
    sql = "SELECT cause, model <> previous_model FROM reporting.grade_changes WHERE job_id > {}"
    return set(cli.sql(sql.format(since)))


def last_job(cli):
    return cli.sql("SELECT max(job_id) FROM reporting.grade_history")[0][0]


def test_old_findings_and_the_active_model_stay_until_a_regrading(released):
    old = released.sql(FINDINGS)
    assert {row[-1] for row in old} == {"1.1"}
    shown = released.rows("show", 900000102)[0]["appraisal"]
    assert "main_outcome" in {each["name"] for each in shown}
    assert (released.sql(FINDINGS), active(released)) == (old, "retrained@1")

    before = last_job(released)
    released("regrade", "--offline")
    new = released.sql(FINDINGS)
    assert ({row[-1] for row in new}, active(released)) == ({get_reader().version}, "retrained@1")
    assert [row[:-1] for row in new] != [row[:-1] for row in old]
    found = changes(released, before)
    assert ("appraiser changed", False) in found
    assert found <= {("appraiser changed", False), ("model changed", True)}


def test_a_correction_is_the_cause_though_it_brings_the_new_appraiser_too(released):
    before = last_job(released)
    released("findings", "set", 900000003, "excluded", "yes")  # the only study of some items
    assert changes(released, before) - {("model changed", True)} == {("findings corrected", False)}


def test_a_new_model_is_the_cause_where_both_changed(released):
    before = last_job(released)
    released("models", "promote", "starter")
    released("regrade", "--offline")
    assert active(released) == "starter@2"
    assert changes(released, before) == {("model changed", True)}


@pytest.mark.parametrize(
    ("model", "told"),
    [("starter@1", True), ("retrained@1", True), ("mine", False), ("starter", False)],
)
def test_those_who_build_on_the_old_starter_are_told_of_the_new(released, model, told):
    released("models", "promote", model)
    for command in TELLING:
        assert (ADVICE in released(*command).err) == told, command
