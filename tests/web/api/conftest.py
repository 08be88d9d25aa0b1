import pytest

from tests.support.commands import EXAMPLE


@pytest.fixture
def example(cli):
    """The example, graded as job 1 in the collection `evidence`. Gives its results."""
    return cli.rows("grade", *EXAMPLE)
