"""What is wrong with a file, gathered so that one run shows several faults."""

from collections import Counter

from evgrade.domain.advice import Notice, Remedy
from evgrade.domain.errors import Fault, FaultyFile, InputError
from evgrade.progress import Progress

MAX_ERRORS = 10
MAX_WARNINGS_PER_KIND = 3


class Problems:
    """Collects one file's errors and warnings. `unit` is what its place numbers count."""

    def __init__(self, name: str, progress: Progress, unit: str = "line") -> None:
        self.name = name
        self.unit = unit
        self.errors: list[tuple[int, str]] = []
        self._progress = progress
        self._remedy: Remedy | None = None
        self._warned: Counter[str] = Counter()

    def error(self, line: int, message: str, remedy: Remedy | None = None) -> None:
        """Record an error, and stop reading once there are too many."""
        self._remedy = remedy or self._remedy
        self.errors.append((line, message))
        if len(self.errors) == MAX_ERRORS:
            raise self._error(f"Stopped after {MAX_ERRORS} problems; there may be more.")

    def fatal(self, line: int, message: str, remedy: Remedy | None = None) -> InputError:
        """Return the error to raise for a fault that nothing can be read past."""
        self._remedy = remedy or self._remedy
        self.errors.append((line, message))
        return self._error()

    def warn(self, kind: str, line: int | None, message: str) -> None:
        """Warn about one place. Only a few of a `kind`, such as "repeated ids", are shown."""
        self._warned[kind] += 1
        if self._warned[kind] <= MAX_WARNINGS_PER_KIND:
            self.note(message if line is None else f"{self.unit} {line}: {message}")

    def at(self, line: int) -> str:
        """Name a place for a message, such as "on line 3"."""
        return f"on line {line}" if self.unit == "line" else f"in {self.unit} {line}"

    def note(self, message: str, remedy: Remedy | None = None) -> None:
        """Tell the user something about the whole file."""
        self._progress.advise(Notice(f"{self.name}: {message}", remedy))

    def finish(self) -> None:
        """Raise the recorded errors, or else total the warnings that were cut short."""
        if self.errors:
            raise self._error()
        for kind, count in self._warned.items():
            if count > MAX_WARNINGS_PER_KIND:
                self.note(f"{count:,} {kind} in all.")

    def _error(self, ending: str = "") -> InputError:
        """Make one exception of all the recorded errors."""
        faults = [Fault(f"{self.unit} {line}", text) for line, text in sorted(self.errors)]
        lines = [f"{self.name}, {place}: {cause}" for place, cause in faults]
        if ending:
            faults.append(Fault(None, ending))
            lines.append(ending)
        refusal = FaultyFile("\n".join(lines), remedy=self._remedy)
        refusal.faults = faults
        return refusal


def quoted(text: str) -> str:
    """Quote a user's value for a message, short and without control characters."""
    return repr(text if len(text) <= 60 else text[:57] + "...")
