"""What is wrong with a file, gathered so that one run shows several faults."""

from collections import Counter

from evgrade.domain.advice import Notice, Remedy
from evgrade.domain.errors import InputError
from evgrade.domain.faults import Fault, FaultyFile
from evgrade.progress import Progress

MOST_ERRORS = 10
MOST_WARNINGS_OF_A_KIND = 3


class Problems:
    def __init__(self, name: str, progress: Progress, unit: str = "line") -> None:
        """`unit` is what the numbers of places count."""
        self.name = name
        self.unit = unit
        self.errors: list[tuple[int, str]] = []
        self._progress = progress
        self._remedy: Remedy | None = None
        self._warned: Counter[str] = Counter()

    def error(self, line: int, message: str, remedy: Remedy | None = None) -> None:
        self._remedy = remedy or self._remedy
        self.errors.append((line, message))
        if len(self.errors) == MOST_ERRORS:
            raise self._refusal(f"Stopped after {MOST_ERRORS} problems; there may be more.")

    def fatal(self, line: int, message: str, remedy: Remedy | None = None) -> InputError:
        """The error to raise for a fault that nothing can be read past."""
        self._remedy = remedy or self._remedy
        self.errors.append((line, message))
        return self._refusal()

    def warn(self, kind: str, line: int, message: str) -> None:
        """`kind` is a plural, such as "repeated ids": only the first few of each are shown."""
        self._warned[kind] += 1
        if self._warned[kind] <= MOST_WARNINGS_OF_A_KIND:
            self.note(f"{self.unit} {line}: {message}")

    def at(self, line: int) -> str:
        return f"on line {line}" if self.unit == "line" else f"in {self.unit} {line}"

    def note(self, message: str, remedy: Remedy | None = None) -> None:
        self._progress.advise(Notice(f"{self.name}: {message}", remedy))

    def finish(self) -> None:
        if self.errors:
            raise self._refusal()
        for kind, count in self._warned.items():
            if count > MOST_WARNINGS_OF_A_KIND:
                self.note(f"{count:,} {kind} in all.")

    def _refusal(self, ending: str = "") -> InputError:
        faults = [Fault(f"{self.unit} {line}", text) for line, text in sorted(self.errors)]
        lines = [f"{self.name}, {place}: {cause}" for place, cause in faults]
        if ending:
            faults.append(Fault(None, ending))
            lines.append(ending)
        refusal = FaultyFile("\n".join(lines), remedy=self._remedy)
        refusal.faults = faults
        return refusal


def quoted(text: str) -> str:
    """A user's value, short and without control characters, for a message."""
    return repr(text if len(text) <= 60 else text[:57] + "...")
