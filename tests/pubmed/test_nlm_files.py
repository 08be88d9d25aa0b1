import hashlib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evgrade.domain.errors import EvgradeError
from evgrade.pubmed.nlm_files import FileNumber, check_md5, list_files, plan_sync


def serials(*keys):
    return [FileNumber.of(key) for key in keys]


@pytest.mark.parametrize(
    ("present", "last", "start", "ready", "gap"),
    [
        ((260001, 260002), None, None, (260001, 260002), None),
        ((260001, 260002, 260004), 260001, None, (260002,), 260003),
        ((260009,), 260008, None, (260009,), None),  # applied files may be removed
        ((260007, 260008), None, None, (), 260001),
        ((260007, 260008), None, 260007, (260007, 260008), None),
        ((250001, 260001), None, None, (260001,), None),
        ((250009, 250011, 260001), 250008, None, (250009, 260001), None),
        ((260007, 270007), 260007, 260007, (), 270001),
        ((250009,), 260003, None, (), None),
        ((), 260003, None, (), None),
    ],
)
def test_what_is_due(present, last, start, ready, gap):
    files = dict.fromkeys(serials(*present), Path())
    found = plan_sync(files, last and FileNumber.of(last), start and FileNumber.of(start))
    assert (found.ready, found.gap) == (serials(*ready), gap and FileNumber.of(gap))


@given(st.permutations([FileNumber(26, number) for number in range(1, 9)]))
def test_files_are_applied_in_order_and_once_however_they_arrive(arrivals):
    applied = []
    for count in range(1, len(arrivals) + 1):
        last = applied[-1] if applied else None
        applied += plan_sync(dict.fromkeys(arrivals[:count], Path()), last).ready
    assert applied == sorted(arrivals)


def test_only_nlms_names_count(tmp_path):
    (tmp_path / "baseline").mkdir()
    names = ("pubmed26n0001.xml.gz", "pubmed26n0001.xml.gz.md5", "pubmed26n0002.xml.gz.part")
    for name in (*names, "README.txt", "pubmed26n0002_stats.html"):
        (tmp_path / "baseline" / name).touch()
    assert list_files(tmp_path) == {FileNumber(26, 1): tmp_path / "baseline" / names[0]}


@pytest.mark.parametrize(
    ("stated", "problem"),
    [
        ("MD5(a.gz)= {}\n", None),
        ("MD5 (a.gz) = {}\r\n", None),
        ("{}  a.gz", None),
        ("MD5(a.gz)= " + "0" * 32, "does not match"),
        ("<html>Not found</html>", "holds no checksum"),
        (None, "has no a.gz.md5"),
    ],
)
def test_checksums(tmp_path, stated, problem):
    (path := tmp_path / "a.gz").write_bytes(b"records")
    if stated:
        (tmp_path / "a.gz.md5").write_text(stated.format(hashlib.md5(b"records").hexdigest()))
    if problem:
        with pytest.raises(EvgradeError, match=problem):
            check_md5(path)
    else:
        check_md5(path)
