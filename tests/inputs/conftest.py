"""Fixtures that read text or bytes as a user's file."""

import io

import pytest

from evgrade.inputs.evidence import read_evidence
from evgrade.inputs.files import NamedStream
from evgrade.inputs.references.reading import read_reference_list
from evgrade.progress import Progress


class Notes(Progress, list):
    def note(self, message):
        self.append(message)


@pytest.fixture
def notes():
    return Notes()


@pytest.fixture
def read(tmp_path, notes):
    """Read text or bytes as a file with this name."""

    def read_file(content, name="evidence.dat", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_evidence(path, progress=notes, **options))

    return read_file


@pytest.fixture
def cited(read):
    """Each item's id, with the PMID, DOI or text of each of its citations."""
    return lambda *args, **options: {
        item.id: [one.pmid or one.doi or one.text for one in item.citations]
        for item in read(*args, **options)
    }


@pytest.fixture
def written():
    """The references of text or bytes, which come as an upload does."""

    def read_references(content):
        data = content.encode() if isinstance(content, str) else content
        return read_reference_list(NamedStream(io.BytesIO(data), "upload"))

    return read_references
