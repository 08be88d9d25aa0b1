"""How long work tells its caller where it stands, without knowing about terminals."""


class Progress:
    """Reports nothing. The command line and the workers pass subclasses."""

    def step(self, task: str, done: int, total: int | None = None) -> None:
        """`done` of `total` units of `task` are finished."""

    def note(self, message: str) -> None:
        """Something that the user should read: a warning, or an estimate."""


SILENT = Progress()
