import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from evgrade import memo
from evgrade.groups import Columns, objects


@given(st.lists(st.lists(st.integers(-9, 9), max_size=9), min_size=1, max_size=6))
def test_columns_keep_every_row_under_its_number_as_they_grow(batches):
    table, everything = Columns(), []
    for batch in batches:
        numbers = np.array(batch, int)
        rows = table.append(pairs=np.column_stack([numbers, -numbers]), texts=objects(batch))
        assert rows.tolist() == list(range(len(everything), len(everything) + len(batch)))
        everything += batch
        assert table.pairs[: table.size].tolist() == [[n, -n] for n in everything]
        assert table.texts[: table.size].tolist() == everything


def test_a_memo_computes_once_and_stays_within_its_limit(monkeypatch):
    monkeypatch.setattr(memo, "_LIMIT", 3)
    asked = []
    squares = memo.Memo(lambda n: asked.append(n) or n * n)
    assert list(squares.map([1, 2, 1, 3, 2, 4, 1])) == [1, 4, 1, 9, 4, 16, 1]
    assert (asked, len(squares)) == ([1, 2, 3, 4, 1], 2)
