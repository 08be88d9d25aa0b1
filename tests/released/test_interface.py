"""What the last release's manual and `--help` showed is still offered. Additions pass.

At a release, `pytest tests/released/test_interface.py --renew` takes them into the snapshot.
"""

import pytest

from tests.released import interface, routes, snapshots, stored


@pytest.fixture
def check(pytestconfig):
    def check(part, current):
        if pytestconfig.getoption("renew"):
            snapshots.save(f"interface/{part}", current)
        broken = interface.breaks(snapshots.load(f"interface/{part}"), current)
        assert not broken, "This breaks users' programs:\n" + "\n".join(broken)

    return check


@pytest.mark.parametrize("part", ["commands", "settings", "python"])
def test_names_and_signatures_are_kept(check, part):
    check(part, getattr(interface, part)())


def test_the_routes_of_the_api_are_kept(check):
    check("routes", routes.routes())


def test_reporting_columns_are_kept_in_a_new_database(check, cli):
    check("views", interface.views(cli))


@pytest.mark.parametrize("release", stored.RELEASES[-1:])
def test_output_fields_are_kept(check, released):
    check("outputs", interface.outputs(released))


@pytest.mark.parametrize(
    ("name", "was", "kept", "broken"),
    [
        ("f(x) takes", ["int"], ["int", "str"], ["str"]),
        ("f requires", ["x"], [], ["x", "y"]),
        ("f(x) by default", "1", "1", "2"),
        ("--n at least", 1, 0, 2),
        ("--n at most", 5, None, 4),
        ("--n at most", None, None, 4),
    ],
)
def test_an_addition_is_no_break_but_a_change_or_a_removal_is(name, was, kept, broken):
    assert not interface.breaks({name: was}, {name: kept, "new": 1})
    assert interface.breaks({name: was}, {name: broken})
    assert interface.breaks({name: was}, {})
