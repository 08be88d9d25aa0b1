"""The files that the features are given. Each call makes a new one, so that nothing is cached."""

import io
import random
from collections.abc import Iterable, Sequence
from itertools import count, islice
from pathlib import Path

import pypdfium2
from more_itertools import chunked

from evgrade.pubmed.parsing.files import read_records
from evgrade.pubmed.publication import Publication
from tests.support.invented.guidelines import Guideline
from tests.support.invented.pdf import drawn
from tests.support.invented.records import to_xml

_LINES_ON_A_PAGE = 30
_ROWS_IN_A_TABLE = 10


class Inputs:
    """Makes files from NLM's real records, and from invented guidelines."""

    def __init__(self, folder: Path, records: Path) -> None:
        self._folder, self._numbers, self._chance = folder, count(1), random.Random(1)
        self._unused = (
            each
            for each in read_records(records)
            if isinstance(each, Publication) and each.sections and not each.retracted
        )

    def number(self) -> int:
        return next(self._numbers)

    def path(self, suffix: str) -> Path:
        return self._folder / f"file {self.number()}{suffix}"

    def file(self, suffix: str, content: str | bytes) -> Path:
        (path := self.path(suffix)).write_bytes(
            content.encode() if isinstance(content, str) else content
        )
        return path

    def new_records(self, size: int) -> list[Publication]:
        return list(islice(self._unused, size))

    def records_file(self, records: Sequence[Publication]) -> Path:
        return self.file(".xml", to_xml(records))

    def items_file(self, cited: Iterable[Sequence[int]]) -> Path:
        lines = (f"item-{at} {' '.join(map(str, pmids))}\n" for at, pmids in enumerate(cited))
        return self.file(".txt", "".join(lines))

    def citations(self, pmids: Sequence[int], items: int) -> list[list[int]]:
        return [self._chance.sample(pmids, self._chance.randint(1, 8)) for _ in range(items)]

    def claims(self, records: Sequence[Publication], size: int) -> Path:
        """Write items that each claim the title of the one study that they cite."""
        rows = (
            f"{each.pmid},{each.pmid},{each.title.replace(',', '')} ({self.number()})\n"
            for each in self._chance.sample(records, size)
        )
        return self.file(".csv", "id,pmids,recommendation\n" + "".join(rows))

    def references(self, records: Sequence[Publication], size: int) -> Path:
        """Write a numbered list of references that give neither PMID nor DOI."""
        lines = (
            f"{at}. {', '.join(each.details.authors[:3])}. {each.title} {each.source}.\n"
            for at, each in enumerate(self._chance.sample(records, size), 1)
        )
        return self.file(".txt", "".join(lines))

    def word(self, rows: int) -> Path:
        return self.file(".docx", self._guideline(rows).word())

    def jats(self, rows: int) -> Path:
        return self.file(".xml", self._guideline(rows).jats())

    def pdf(self, rows: int) -> Path:
        """Draw a guideline with a table on each page, and then its references."""
        guideline, pages = self._guideline(rows), []
        for table in chunked(guideline.expected, _ROWS_IN_A_TABLE):
            lines: list[tuple[str, ...]] = [("Recommendations", "Class", "Level")]
            for wording, cells, numbers in table:
                words = [word for word in wording.split() if word.isascii()]
                lines.append((f"{' '.join(words[:5] + words[-2:])} {numbers or ''}", *cells))
            pages.append([
                (x, 60 + 24 * at, text)
                for at, line in enumerate(lines)
                for x, text in zip((50, 450, 510), line, strict=True)
            ])  # fmt: skip
        listed = [
            f"{at}. {one.replace('–', '-')}" for at, one in enumerate(guideline.references, 1)
        ]
        for texts in chunked(["References", *listed], _LINES_ON_A_PAGE):
            pages.append([(20, 60 + 20 * at, text) for at, text in enumerate(texts)])
        document = pypdfium2.PdfDocument.new()
        for page in pages:
            document.import_pages(pypdfium2.PdfDocument(drawn(*page)))
        document.save(saved := io.BytesIO())
        return self.file(".pdf", saved.getvalue())

    def _guideline(self, rows: int) -> Guideline:
        return Guideline("esc", self.number(), rows // _ROWS_IN_A_TABLE, _ROWS_IN_A_TABLE, rows)
