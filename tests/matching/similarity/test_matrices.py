import numpy as np
import pytest
from scipy import sparse

from evgrade.matching.similarity.matrices import largest_products


@pytest.mark.parametrize(("rows", "others", "terms"), [(1, 1, 5), (300, 2, 900), (300, 40, 900)])
def test_the_largest_products_are_those_of_the_plain_product(rows, others, terms):
    both = sparse.random_array((rows + others, terms), density=0.2, format="csr", rng=0)
    plain = np.sort((both[:rows] @ both[rows:].T).toarray())[:, ::-1][:, :3]
    assert largest_products(both[:rows], both[rows:], 3) == pytest.approx(plain)
