"""How long work tells its caller where it stands, without knowing about terminals."""

from evgrade.domain.advice import Notice


class Progress:
    """Where long work reports. This base ignores it all; commands pass subclasses."""

    def step(self, task: str, done: int, total: int | None = None) -> None:
        """Report that `done` of `total` units of `task` are finished."""

    def note(self, message: str) -> None:
        """Tell the user something, such as a warning or an estimate."""

    def advise(self, notice: Notice) -> None:
        """Tell the user of a problem, with its remedy where the interface words one."""
        self.note(notice.message)


SILENT = Progress()
