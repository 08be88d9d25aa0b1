import contextlib
import gzip
import zlib
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evgrade import text_files
from evgrade.domain.errors import EvgradeError, InputError
from evgrade.pubmed.parsing.files import (
    MAX_BAD_RECORDS_IN_A_ROW,
    MAX_REPEATS,
    CutOffFile,
    read_records,
)
from evgrade.pubmed.parsing.streams import MAX_RECORD_BYTES, MAX_RECORD_PARTS
from evgrade.pubmed.publication import BadRecord, Deletion, Publication
from tests.pubmed import samples
from tests.pubmed.samples import article_set, read, stream
from tests.support.invented.records import invented, to_xml
from tests.support.shared import DATA, ROOT, needs_shared

XML = article_set(samples.BOOK_XML, samples.ARTICLE_XML)
MEDLINE = samples.BOOK_MEDLINE + samples.ARTICLE_MEDLINE
either_format = pytest.mark.parametrize("text", [XML, MEDLINE], ids=["xml", "medline"])


def read_until_cut(content):
    records = []
    with pytest.raises(CutOffFile, match="sample"):
        records.extend(stream(content))
    return records


@either_format
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_content_decides_and_not_the_extension(tmp_path, text, encoding, pack):
    path = tmp_path / "records.ris.gz"
    path.write_bytes(pack(("\n" + text).replace("\n", "\r\n").encode(encoding)))
    assert list(read_records(path)) == read(text)
    assert [record.pmid for record in read(text)] == [900000002, 900000001]


def test_a_declared_encoding_is_followed():
    assert read(f'<?xml version="1.0" encoding="ISO-8859-1"?>{XML}'.encode("latin-1")) == read(XML)


@either_format
@pytest.mark.parametrize("size", [7, 16, 61])
def test_chunk_boundaries_do_not_matter(monkeypatch, text, size):
    expected = read(text)
    monkeypatch.setattr(text_files, "_CHUNK_BYTES", size)
    assert read(text) == expected


def test_xml_cut_anywhere_gives_its_whole_records_and_an_error():
    data, records = XML.encode().rstrip(), read(XML)
    for length in range(1, len(data), 3):
        whole = data[:length].count(b"</PubmedBookArticle>") + data[:length].count(
            b"</PubmedArticle>"
        )
        assert read_until_cut(data[:length]) == records[:whole]


def test_medline_cut_in_a_record_gives_the_earlier_ones_and_an_error():
    for length in range(len(samples.BOOK_MEDLINE) + 8, MEDLINE.index("SO  -")):
        if "STAT-" in MEDLINE[len(samples.BOOK_MEDLINE) : length] or MEDLINE[length - 1] != "\n":
            assert read_until_cut(MEDLINE[:length]) == read(samples.BOOK_MEDLINE)


@either_format
def test_a_cut_gzip_file_gives_its_whole_records_and_an_error(text):
    packer = zlib.compressobj(wbits=31)
    cut = packer.compress(text[:-200].encode()) + packer.flush(zlib.Z_SYNC_FLUSH)
    assert read_until_cut(cut) == read(text)[:1]


def test_a_damaged_gzip_file_is_an_error():
    with pytest.raises(CutOffFile, match="damaged"):
        read(gzip.compress(XML.encode())[:-8] + bytes(8))


@pytest.mark.parametrize(
    "content",
    [b"", b" \n", b"900000001\n", b"<html><p>Hi</html>", b"\xff\xfe\x00\xd8\x01", bytes(99)],
)
def test_other_content_is_refused_by_name(content):
    with pytest.raises(InputError, match="sample"):
        read(content)


@pytest.mark.parametrize("content", ["<PubmedArticleSet/>", article_set()])
def test_an_empty_set_holds_no_records(content):
    assert read(content) == []


def test_a_missing_file_or_an_empty_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match="Cannot read"):
        list(read_records(tmp_path / "absent.xml"))
    with pytest.raises(InputError, match="no files"):
        list(read_records(tmp_path))


def test_a_bad_file_does_not_end_its_folder(tmp_path):
    first, last = invented(900000001), invented(900000003)
    (tmp_path / "later").mkdir()
    (tmp_path / ".DS_Store").write_bytes(bytes(9))
    (tmp_path / "900000001.xml").write_bytes(to_xml([first]))
    (tmp_path / "900000002.xml").write_bytes(to_xml([first])[:300])
    (tmp_path / "later" / "900000003.xml").write_bytes(to_xml([last]))
    before, bad, after = read_records(tmp_path)
    assert (before, after) == (first, last)
    assert bad.where.endswith("900000002.xml")


@pytest.mark.parametrize("filling", [b" ", b"<PubmedArticle/>"])
def test_a_gzip_bomb_is_refused_before_any_record(filling):
    bomb = gzip.compress(b"<PubmedArticleSet>") + gzip.compress(filling * 2**20) * 1000
    with pytest.raises(InputError, match="unpacks"):
        next(stream(bomb))


@pytest.mark.parametrize(
    ("as_file", "filling"),
    [
        (article_set, samples.BOOK_XML + samples.ARTICLE_XML),
        (str, samples.ARTICLE_MEDLINE),
        (article_set, "<DeleteCitation><PMID>900000001</PMID></DeleteCitation>"),
    ],
    ids=["xml", "medline", "deletions"],
)
def test_a_file_that_only_repeats_itself_is_refused(as_file, filling):
    once = read(as_file(filling))
    assert read(as_file(filling * MAX_REPEATS)) == once * MAX_REPEATS
    with pytest.raises(InputError, match="more than 200 times"):
        read(as_file(filling * (MAX_REPEATS + 1)))


def test_a_gzip_file_is_read_past_the_first_check(monkeypatch):
    records = [invented(900000001 + index) for index in range(100)]
    monkeypatch.setattr(text_files, "PACKING_FREE_BYTES", 100_000)
    assert read(gzip.compress(to_xml(records))) == records


@pytest.mark.parametrize(
    "entities", ['<!ENTITY a "x"><!ENTITY b "&a;&a;">', '<!ENTITY b SYSTEM "b">']
)
def test_entities_are_refused(entities):
    with pytest.raises(InputError, match="entities"):
        read(f"<!DOCTYPE PubmedArticleSet [{entities}]>{XML.replace('Pain', '&b;')}")


@pytest.mark.parametrize("start", [b"PMID- 1\nTI  - ", b"<PubmedArticle>", b"<!--", b"<"])
def test_an_endless_record_is_refused(start):
    with pytest.raises(InputError, match="limit of 32 MB"):
        read(start + b"x" * (MAX_RECORD_BYTES + 1))


@pytest.mark.parametrize(
    ("text", "part"), [(XML, "<i/>"), (MEDLINE, "\nMH  - x")], ids=["xml", "medline"]
)
def test_a_record_of_too_many_parts_is_refused(text, part):
    _, bad = read(text.replace("Pain", part * (MAX_RECORD_PARTS + 1)))
    assert "limit" in bad.problem


def test_a_file_of_nothing_but_bad_records_is_refused():
    with pytest.raises(InputError, match="in a row"):
        read(article_set("<PubmedArticle/>" * (MAX_BAD_RECORDS_IN_A_ROW + 1)))


@either_format
@given(data=st.data())
def test_damage_gives_storable_records_or_a_clear_error(text, data):
    content = bytearray(text.encode())
    start = data.draw(st.integers(0, len(content)))
    content[start : start + data.draw(st.integers(0, 40))] = data.draw(st.binary(max_size=6))
    with contextlib.suppress(EvgradeError):
        for record in stream(content):
            if isinstance(record, Publication):
                assert 0 < record.pmid < 10**9
                assert b"\0" not in (record.title + record.abstract + record.journal).encode()


def test_the_example_is_readable():
    assert Counter(map(type, read_records(ROOT / "examples" / "records.xml"))) == {Publication: 20}


@needs_shared
@pytest.mark.parametrize(
    ("name", "publications", "deletions"),
    [
        ("sort/pubmed.xml.gz", 2248, 0),
        ("pubmed/odd", 440, 27),
        ("pubmed/exports/pubmed.nbib", 75, 0),
        ("pubmed/exports/medline_text_named.ris", 50, 0),
    ],
)
@pytest.mark.slow
def test_real_files_are_read_whole(name, publications, deletions):
    kinds = Counter(map(type, read_records(DATA / name)))
    assert (kinds[Publication], kinds[Deletion], kinds[BadRecord]) == (publications, deletions, 0)


@needs_shared
@pytest.mark.slow
def test_real_articles_agree_across_formats():
    xml = {record.pmid: record for record in read_records(DATA / "sort" / "pubmed.xml.gz")}
    shared = [r for r in read_records(DATA / "pubmed" / "clinical.nbib.gz") if r.pmid in xml]
    assert len(shared) == 11
    for record in shared:
        other = xml[record.pmid]
        assert (record.title, record.abstract, record.doi) == (
            other.title,
            other.abstract,
            other.doi,
        )
        assert [s.heading for s in record.sections] == [s.heading for s in other.sections]
