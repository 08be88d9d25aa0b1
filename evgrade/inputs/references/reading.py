"""The references of any file, as they are written.

The exports that can be read are listed in `inputs/formats/registry.py`.
"""

from collections.abc import Iterable

from evgrade.domain.errors import InputError
from evgrade.domain.references import WrittenReference
from evgrade.inputs import limits
from evgrade.inputs.assembly import citations_of
from evgrade.inputs.citations import try_citations
from evgrade.inputs.entry import Purpose
from evgrade.inputs.files import InputFile, name_of, opened
from evgrade.inputs.formats.base import Content
from evgrade.inputs.formats.registry import format_of
from evgrade.inputs.problems import Problems
from evgrade.inputs.references.identifiers import pmcid_of, written_reference
from evgrade.inputs.references.patterns import may_be_reference
from evgrade.progress import SILENT, Progress


def read_reference_list(file: InputFile, progress: Progress = SILENT) -> list[WrittenReference]:
    """Read the references of a manuscript, a typed list or an export, or what a table cites."""
    problems = Problems(name_of(file), progress)
    references: list[WrittenReference] = []
    with opened(file) as data:
        content = Content(data, problems)
        for entry in format_of(content).entries(content, Purpose(each=True, references=True)):
            if entry.written:
                references += entry.written.values()
            elif may_be_reference(entry.cited) and not try_citations(entry.cited):
                references.append(written_reference(len(references) + 1, entry.cited))
            else:
                for text, pmid, doi in citations_of(entry, problems, warn=False):
                    number = len(references) + 1
                    references.append(WrittenReference(number, text, pmid, doi, pmcid_of(text)))
            if len(references) > limits.REFERENCES:
                raise InputError(
                    f"{problems.name} is over the limit of {limits.REFERENCES:,} references."
                )
    problems.finish()
    if not references:
        raise InputError(f"{problems.name} holds no references.")
    return references


def references_from_texts(texts: Iterable[str]) -> list[WrittenReference]:
    """Make a numbered reference of each text."""
    references = []
    for number, text in enumerate(texts, 1):
        if not isinstance(text, str) or not text.strip():
            raise InputError(f"Reference {number} is not a text, or is empty.")
        if number > limits.REFERENCES:
            raise InputError(f"The list is over the limit of {limits.REFERENCES:,} references.")
        references.append(written_reference(number, text))
    return references
