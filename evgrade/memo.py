"""A cache for functions that bulk work calls for each of millions of citations.

Unlike `lru_cache`, it builds no key and keeps no order, so a hit is one dictionary look-up.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")
_LIMIT = 100_000


class Memo(dict[Key, Value]):
    """Remembers a function's results, and forgets all when full."""

    def __init__(self, compute: Callable[[Key], Value]) -> None:
        self._compute = compute

    def __missing__(self, key: Key) -> Value:
        if len(self) >= _LIMIT:
            self.clear()
        self[key] = value = self._compute(key)
        return value

    def map(self, keys: Iterable[Key]) -> Iterator[Value]:
        return map(self.__getitem__, keys)
