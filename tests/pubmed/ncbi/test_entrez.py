import logging
import socket
import time
import traceback
from email.utils import formatdate

import pytest

from evgrade.domain.advice import Remedy
from evgrade.domain.errors import InputError
from evgrade.pubmed.ncbi import entrez
from evgrade.pubmed.ncbi.entrez import BATCH_SIZE, EntrezClient, EntrezRefused, EntrezUnavailable
from evgrade.pubmed.ncbi.replies import TransientError, fetched_records, retry_after, search_result
from tests.support.entrez import FAULTS, EntrezStandIn
from tests.support.invented.records import invented, to_xml
from tests.support.shared import DATA, needs_shared

KEY = "invented0123456789key"
RECORDS = [invented(900000001 + index) for index in range(3)]
PMIDS = [record.pmid for record in RECORDS]
UNKNOWN = 900000999


@pytest.fixture
def server():
    with EntrezStandIn(RECORDS) as stand_in:
        yield stand_in


def client(url, patience=4.0, wait_turn=lambda: None, email=None):
    return EntrezClient(url, api_key=KEY, email=email, wait_turn=wait_turn, patience=patience)


def test_records_are_matched_by_their_own_pmid(server):
    server.faults.append("reversed")
    with client(server.url) as pubmed:
        assert pubmed.fetch([UNKNOWN, *PMIDS, PMIDS[0]]) == RECORDS
    assert server.requests[0].ids == [UNKNOWN, *PMIDS]


@pytest.mark.parametrize("email", [None, "editor@example.org"])
def test_requests_name_the_tool_and_only_a_given_email(server, email):
    with client(server.url + "/", email=email) as pubmed:
        pubmed.fetch(PMIDS)
    (request,) = server.requests
    assert request.path == "/entrez/eutils/efetch.fcgi"
    assert request.params.get("email") == email
    assert request.params.items() >= {"tool": "evgrade", "retmode": "xml", "api_key": KEY}.items()


@pytest.mark.parametrize("faults", [[], ["id_list_empty"]])
def test_unknown_pmids_are_absent_without_a_retry(server, faults):
    server.faults.extend(faults)
    with client(server.url) as pubmed:
        assert pubmed.fetch([UNKNOWN]) == []
    assert len(server.requests) == 1


def test_nothing_is_asked_for_nothing_or_for_too_much(server):
    with client(server.url) as pubmed:
        assert pubmed.fetch([]) == []
        assert pubmed.resolve_dois([]) == {}
        with pytest.raises(ValueError, match="at most 200"):
            pubmed.fetch(range(900000001, 900000002 + BATCH_SIZE))
    assert server.requests == []


@pytest.mark.parametrize("fault", FAULTS)
def test_a_passing_fault_is_retried_and_each_attempt_waits_its_turn(server, fault):
    server.retry_after = "0"
    turns = []
    with client(server.url, wait_turn=lambda: turns.append(len(server.requests))) as pubmed:
        server.faults.append(fault)
        assert pubmed.fetch(PMIDS) == RECORDS
        server.faults.append(fault)
        assert pubmed.resolve_dois([RECORDS[0].doi]) == {RECORDS[0].doi: RECORDS[0]}
    assert turns == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("fault", sorted({*FAULTS, "drip"} - {"bad_record"}))
def test_a_lasting_fault_is_an_outage_and_never_not_found(server, fault):
    server.faults.extend([fault] * 100)
    with client(server.url, patience=0.15) as pubmed, pytest.raises(EntrezUnavailable):
        pubmed.fetch(PMIDS)


def test_retry_after_is_honoured(server):
    server.faults.append("retry_after")
    with client(server.url) as pubmed:
        pubmed.fetch(PMIDS)
    assert server.requests[1].time - server.requests[0].time >= 1


def test_a_pause_longer_than_patience_binds_later_calls_too(server):
    server.retry_after = "3600"
    server.faults.append("retry_after")
    with client(server.url) as pubmed:
        for _ in range(2):
            with pytest.raises(EntrezUnavailable):
                pubmed.fetch(PMIDS)
    assert len(server.requests) == 1


def test_retry_after_is_a_number_a_date_or_ignored():
    assert retry_after("7") == 7
    assert 3000 < retry_after(formatdate(time.time() + 3600, usegmt=True)) <= 3600
    assert [retry_after(header) for header in ("", "soon", "-5", "nan")] == [0] * 4


def test_with_no_server_the_error_says_what_to_do():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        with client(url, patience=0.2) as pubmed, pytest.raises(EntrezUnavailable) as caught:
            pubmed.fetch(PMIDS)
    assert "that address" in str(caught.value)
    assert caught.value.remedy is Remedy.WORK_OFFLINE


def test_an_invalid_key_stops_at_once(server):
    server.faults.append("invalid_key")
    with client(server.url) as pubmed, pytest.raises(EntrezRefused, match="NCBI_API_KEY"):
        pubmed.fetch(PMIDS)
    assert len(server.requests) == 1


@pytest.mark.parametrize("fault", ["invalid_key", "reset", "server_error"])
def test_secrets_reach_no_error_and_no_log(server, caplog, fault):
    caplog.set_level(logging.DEBUG)
    server.faults.extend([fault] * 100)
    url = server.url.replace("//", "//editor:hunter2@")
    with client(url, 0.5) as pubmed, pytest.raises((EntrezRefused, EntrezUnavailable)) as caught:
        pubmed.fetch(PMIDS)
    written = caplog.text + "".join(traceback.format_exception(caught.value))
    assert caplog.text
    assert KEY not in written
    assert "hunter2" not in written
    assert caught.value.__context__ is None


def test_another_service_is_not_sent_the_key(server):
    with EntrezStandIn(RECORDS) as other, client(server.url) as pubmed:
        assert pubmed.ask("efetch.fcgi", {}, len)
        assert pubmed.ask(f"{other.url}/efetch.fcgi", {}, len)
    assert [s.requests[0].params.get("api_key") for s in (server, other)] == [KEY, None]


def test_an_oversized_reply_is_refused(server, monkeypatch):
    monkeypatch.setattr(entrez, "MAX_REPLY_BYTES", 100)
    with client(server.url, 0.5) as pubmed, pytest.raises(EntrezUnavailable):
        pubmed.fetch(PMIDS)


@pytest.mark.parametrize("url", ["", "localhost:8000", "ftp://localhost", "http://localhost:port"])
def test_a_wrong_address_names_its_setting(url):
    with pytest.raises(InputError, match="EVGRADE_ENTREZ_URL"):
        client(url)


def test_a_doi_is_resolved_whatever_its_case(server):
    with client(server.url) as pubmed:
        found = pubmed.resolve_dois([RECORDS[1].doi.upper(), "10.5555/unknown"])
    assert found == {RECORDS[1].doi: RECORDS[1]}


def test_a_hit_with_another_doi_is_rejected(server):
    server.faults.append("wrong_hit")
    with client(server.url) as pubmed:
        assert pubmed.resolve_dois([RECORDS[0].doi]) == {}
    assert server.requests[1].ids


@pytest.mark.parametrize("sharers", [2, BATCH_SIZE + 1])
def test_a_shared_doi_is_unresolved_and_hides_no_other(server, sharers):
    server.put(*(invented(900001000 + n, doi="10.5555/shared") for n in range(sharers)))
    server.put(last := invented(900002000))
    with client(server.url) as pubmed:
        assert pubmed.resolve_dois(["10.5555/shared", last.doi]) == {last.doi: last}


def test_a_doi_cannot_add_to_the_query(server):
    with client(server.url) as pubmed:
        assert pubmed.resolve_dois([f'10.5555/x"[doi] OR "{RECORDS[0].doi}']) == {}
    assert len(server.requests) == 1


def test_the_newest_version_in_a_reply_wins():
    old, new = invented(PMIDS[0]), invented(PMIDS[0], version=2)
    assert fetched_records(to_xml([new, old, RECORDS[1]]), [PMIDS[0]]) == [new]


def test_a_search_with_hits_missing_is_a_fault():
    reply = b"<eSearchResult><Count>2</Count><IdList><Id>900000001</Id></IdList></eSearchResult>"
    with pytest.raises(TransientError):
        search_result(reply, 200)


@needs_shared
def test_real_replies():
    def reply(name):
        return (DATA / "pubmed" / "replies" / name).read_bytes()

    assert fetched_records(reply("efetch_empty.xml"), PMIDS) == []
    assert search_result(reply("esearch_no_hits.xml"), 100).pmids == ()
    assert search_result(reply("esearch.xml"), 1).count > 100
    with pytest.raises(TransientError):
        fetched_records(reply("efetch_html.html"), PMIDS)
