"""How long work tells its caller where it stands, without knowing about terminals."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from evgrade.domain.advice import Notice

Unit = TypeVar("Unit")


class Progress:
    """Where long work reports. This base ignores it all; commands pass subclasses."""

    def step(self, task: str, done: int, total: int | None = None) -> None:
        """Report that `done` of `total` units of `task` are finished."""

    def counting(self, task: str, each: Iterable[Unit], total: int | None = None) -> Iterator[Unit]:
        """Yield the units of a task, reporting a step for each hundred and at the end."""
        done = 0
        for done, unit in enumerate(each, 1):
            yield unit
            if done % 100 == 0:
                self.step(task, done, total)
        self.step(task, done, done)

    def note(self, message: str) -> None:
        """Tell the user something, such as a warning or an estimate."""

    def advise(self, notice: Notice) -> None:
        """Tell the user of a problem, with its remedy where the interface words one."""
        self.note(notice.message)


SILENT = Progress()
