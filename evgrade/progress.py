"""How long work tells its caller where it stands, without knowing about terminals."""

from evgrade.domain.advice import Notice


class Progress:
    """Reports nothing. The command line and the workers pass subclasses."""

    def step(self, task: str, done: int, total: int | None = None) -> None:
        """`done` of `total` units of `task` are finished."""

    def note(self, message: str) -> None:
        """Something that the user should read: a warning, or an estimate."""

    def advise(self, notice: Notice) -> None:
        """A note with a remedy, which a face may word."""
        self.note(notice.message)


SILENT = Progress()
