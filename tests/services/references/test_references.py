from dataclasses import replace

import pytest

from evgrade.domain.errors import Conflict, InputError, NotFound
from evgrade.domain.references import WrittenReference
from evgrade.inputs.references.identifiers import written_reference
from evgrade.services.records import fetching
from evgrade.services.references import manual_matches
from evgrade.services.references.matching import match_references
from evgrade.settings import Settings
from evgrade.store.records import publications
from tests.support.invented.papers import (
    CITED,
    LOOK_ALIKES,
    OTHER,
    OTHER_CITED,
    PAPER,
    TITLE,
    variant,
)
from tests.support.ncbi import NcbiStandIn

IN_PRESS = f"Quill AB, Ng K. {TITLE}. Invent Fam Pract. 2018. Epub ahead of print."


@pytest.fixture
def ncbi(monkeypatch):
    monkeypatch.setattr(fetching, "_GAP_SECONDS", 0.01)
    with NcbiStandIn([*LOOK_ALIKES, PAPER, OTHER]) as stand_in:
        yield stand_in


@pytest.fixture
def match(workspace, ncbi):
    def run(*references, offline=False, **settings):
        given = [WrittenReference(1, r) if isinstance(r, str) else r for r in references]
        chosen = Settings(entrez_url=ncbi.url, entrez_patience_seconds=0.5, **settings)
        return match_references(replace(workspace, settings=chosen), given, offline=offline)

    return run


def store(workspace, *records):
    with workspace.transaction() as connection:
        publications.save(connection, records)


def pmids(matches):
    return [match.pmid for match in matches]


def test_stored_records_come_before_ncbi(workspace, match, ncbi):
    store(workspace, PAPER, *LOOK_ALIKES)
    bare = WrittenReference(1, "PMC90000001", pmcid="PMC90000001")
    found = match(CITED, IN_PRESS, "Invent Fam Pract. 2019;12(3):101-9", bare)
    assert (pmids(found), ncbi.requests) == ([PAPER.pmid] * 4, [])
    assert [each.status for each in match(OTHER_CITED, offline=True)] == ["no_match"]
    assert ncbi.requests == []


def test_a_broken_doi_is_rejoined_and_its_start_is_not_taken_for_another_paper(match, workspace):
    store(workspace, replace(variant(900000020, authors=("Marsh D",)), doi=PAPER.doi[:-3]))
    text = f"Quill AB, et al. Invent Fam Pract 2019. doi:{PAPER.doi[:-3]} {PAPER.doi[-3:]}"
    for offline in (False, True):
        (found,) = match(written_reference(1, text), offline=offline)
        assert (found.pmid, found.reference, found.note) == (PAPER.pmid, text, None)


def test_a_paper_is_found_among_many_that_start_alike(workspace, match):
    store(
        workspace,
        *(
            variant(900001000 + n, title=f"{TITLE[:30]} {n} weeks of tospiride.", volume=str(n))
            for n in range(200)
        ),
        *(variant(900002000 + n, year=1900 + n, volume=str(n)) for n in range(100)),
        PAPER,
    )
    assert pmids(match(IN_PRESS, offline=True)) == [PAPER.pmid]


def test_ncbi_is_asked_by_citation_and_then_by_title(match, ncbi):
    assert pmids(match(OTHER_CITED, IN_PRESS)) == [OTHER.pmid, PAPER.pmid]
    assert [asked["bdata"] for asked in ncbi.asked("ecitmatch.cgi")] == [
        "Invent Fam Pract|2015|8|55||k0|"
    ]
    (searched,) = ncbi.asked("esearch.fcgi")
    assert searched["term"].endswith('"[Title:~0]')
    assert pmids(match(OTHER_CITED, IN_PRESS, offline=True)) == [OTHER.pmid, PAPER.pmid]


def test_a_hit_is_checked_against_the_fetched_record(match, ncbi):
    wrong_year = "Invent Fam Pract. 2003;12(3):101-9"
    wrong_title = "Marsh D. Dorlaxetine for hiccups in toddlers. Invent Fam Pract. 2019;12:101-9."
    assert [each.status for each in match(wrong_year, wrong_title)] == ["no_match"] * 2
    assert ncbi.asked("efetch.fcgi")[0]["id"] == str(PAPER.pmid)


@pytest.mark.parametrize("counts_only", [False, True])
def test_the_first_of_several_hits_is_not_taken(match, ncbi, counts_only):
    ncbi.counts_only = counts_only
    reply = f"Quill AB. {TITLE}. Invent Fam Pract. 2019;12(3):340-1."
    assert pmids(match(reply)) == [900000003]


def test_lines_that_ecitmatch_leaves_out_are_asked_again(match, ncbi):
    ncbi.lines_answered = 1
    short = ["No Such|J. 2001;1:1", "Invent Fam Pract. 2015;8:55", "Invent Fam Pract. 2019;12:101"]
    assert pmids(match(*short)) == [None, OTHER.pmid, PAPER.pmid]


def test_a_query_that_pubmed_changed_is_not_followed(match, ncbi):
    ncbi.unknown_words = {"ambrofen"}
    (found,) = match("Ng K. Ambrofen for hiccups in toddlers. Invent Fam Pract. 2019.")
    assert (found.status, ncbi.asked("efetch.fcgi")) == ("no_match", [])


def test_a_common_title_is_narrowed_by_year(match, ncbi):
    ncbi.remove(PAPER.pmid)
    ncbi.put(*(variant(900002000 + n, year=1900 + n) for n in range(30)), PAPER)
    assert pmids(match(IN_PRESS)) == [PAPER.pmid]


@pytest.mark.parametrize("name", ["pmid", "doi"])
def test_an_identifier_is_fetched_and_checked(match, name):
    (found,) = match(WrittenReference(1, CITED, **{name: getattr(OTHER, name)}))
    assert (found.pmid, found.wrong_identifier) == (PAPER.pmid, True)
    assert str(OTHER.pmid) in found.note and "(van der Brink 2015" in found.note


def test_a_pmid_that_cannot_be_checked_or_does_not_exist(match):
    reference = WrittenReference(1, "PMID 900000099", pmid=900000099)
    (unchecked,) = match(reference, offline=True)
    assert (unchecked.pmid, unchecked.note) == (
        900000099,
        "Its PMID is not stored, so it was not checked.",
    )
    (absent,) = match(reference)
    assert (absent.status, absent.note) == ("no_match", "PubMed has no record with PMID 900000099.")


@pytest.mark.parametrize("converter", [True, False])
def test_a_pmcid_is_converted(match, ncbi, converter):
    settings = {"pmcid_converter_url": ncbi.converter_url} if converter else {}
    bare = [WrittenReference(1, each, pmcid=each) for each in ("PMC90000001", "PMC90000099")]
    found = match(*bare, NCBI_API_KEY="secret", **settings)
    assert [(each.pmid, each.status) for each in found] == [
        (PAPER.pmid, "matched"),
        (None, "no_match"),
    ]
    assert ["api_key" in asked for asked in ncbi.asked("idconv")] == [False] * converter
    assert ncbi.asked("efetch.fcgi")[0]["id"] == str(PAPER.pmid)


@pytest.mark.parametrize("fault", ["server_error", "html", "error_in_200", "empty_body"])
def test_a_passing_fault_is_no_miss(match, ncbi, fault):
    ncbi.faults.extend([fault, None, fault, None, fault])
    assert pmids(match(OTHER_CITED, IN_PRESS)) == [OTHER.pmid, PAPER.pmid]


def test_an_outage_fails_only_what_it_leaves_unknown(workspace, match, ncbi):
    store(workspace, PAPER)
    ncbi.down = True
    found = match(CITED, *[OTHER_CITED] * 250, WrittenReference(1, "", pmid=OTHER.pmid))
    assert [each.status for each in found] == ["matched", *["failed"] * 251]
    assert len({request.utility for request in ncbi.requests}) == 1  # the later batch did not ask
    ncbi.down = False
    assert pmids(match(OTHER_CITED)) == [OTHER.pmid]


def test_a_deleted_duplicate_is_not_a_candidate(workspace, match):
    store(workspace, PAPER, twin := replace(PAPER, pmid=900000020))
    assert [each.status for each in match(CITED, offline=True)] == ["ambiguous"]
    with workspace.transaction() as connection:
        publications.delete(connection, [twin])
    assert pmids(match(CITED, offline=True)) == [PAPER.pmid]


def test_a_choice_is_kept_for_the_next_draft_and_never_replaced_in_silence(workspace, match, ncbi):
    store(workspace, PAPER, OTHER)
    with workspace.transaction() as connection:
        manual_matches.settle(connection, CITED, OTHER.pmid, by="first", why="The author says so.")
        with pytest.raises(Conflict, match=f"first settled .* as PMID {OTHER.pmid}"):
            manual_matches.settle(connection, CITED, None, by="second")
        with pytest.raises(Conflict):
            manual_matches.withdraw(connection, CITED, by="second")
    retyped, other_page = CITED.upper().replace(". ", "."), CITED.replace("12(3):101", "12(31):01")
    settled, unsettled = match(retyped, other_page, offline=True)
    assert (settled.pmid, settled.settled_by, unsettled.settled_by) == (OTHER.pmid, "first", None)
    assert "does not read like" in settled.note
    with workspace.transaction() as connection:
        manual_matches.settle(connection, CITED, None, by="second", replace=True)
    (outside,) = match(CITED)
    assert (outside.status, outside.outside_pubmed, ncbi.requests) == ("no_match", True, [])
    with workspace.transaction() as connection:
        manual_matches.withdraw(connection, CITED, by="second")
        with pytest.raises(NotFound):
            manual_matches.withdraw(connection, CITED, by="second")
        for reference, pmid in ((CITED, 0), (CITED, 10**9), (CITED, "7"), ("?", 7), ("a\0", 7)):
            with pytest.raises(InputError):
                manual_matches.settle(connection, reference, pmid, by="second")
    assert pmids(match(CITED)) == [PAPER.pmid]


def test_a_line_that_ecitmatch_leaves_out_twice_has_no_hit_and_stops_nothing(match, ncbi):
    ncbi.journals_left_out.add("Odd J")
    matches = match("Odd J. 2001;1:1", "Invent Fam Pract. 2015;8:55", IN_PRESS)
    assert [each.status for each in matches] == ["no_match", "matched", "matched"]
    assert sum("Odd J" in asked["bdata"] for asked in ncbi.asked("ecitmatch.cgi")) == 2
