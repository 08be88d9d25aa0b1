"""A stand-in for Entrez on loopback, which serves records and fails in the ways that NCBI does."""

import contextlib
import json
import re
import socket
import struct
import threading
import time
from collections import deque
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from tests.support.invented.records import invented, to_xml

_CANNED = {
    "too_many_requests": (429, b'{"error":"API rate limit exceeded"}'),
    "retry_after": (429, b'{"error":"API rate limit exceeded"}'),
    "proxy_stream": (400, b"<eFetchResult><ERROR>proxy_stream() failed</ERROR></eFetchResult>"),
    "pubone": (
        400,
        b"<eFetchResult><ERROR>Failed to connect to PubOne service</ERROR></eFetchResult>",
    ),
    "error_in_200": (200, b"<eFetchResult><ERROR>The back end is busy</ERROR></eFetchResult>"),
    "error_in_set": (200, b"<PubmedArticleSet><ERROR>Cannot read</ERROR></PubmedArticleSet>"),
    "html": (200, b"<!DOCTYPE html><html><body><p>Down for maintenance<br></body></html>"),
    "empty_body": (200, b""),
    "server_error": (500, b"Internal Server Error"),
    "bad_gateway": (502, b"<html><body>Bad Gateway</body></html>"),
    "unavailable": (503, b"Service Unavailable"),
}
# A retry gets past each of these. A stall costs a third of the client's patience.
FAULTS = (*_CANNED, "ends_early", "broken_off", "bad_record", "reset", "stall")
# These are replies that a client must handle without a retry, or cannot get past.
QUIRKS = ("invalid_key", "id_list_empty", "reversed", "wrong_hit", "drip", "blocked")
# elink's own faults come with status 200. A retry gets past each.
_LINK_CANNED = {
    "link_exception": b"<eLinkResult><ERROR>NCBI C++ Exception: TXCLIENT</ERROR></eLinkResult>",
    "link_prolog": b'<?xml version="1.0" encoding="UTF-8" ?>\n<!DOCTYPE eLinkResult>\n',
    "link_no_sets": b"<eLinkResult></eLinkResult>",
}
LINK_FAULTS = (*_LINK_CANNED, "link_inner_error")
# So do esearch's.
SEARCH_FAULTS = ("search_error", "search_without_ids")
_STRANGER = 999_999_998


@dataclass(frozen=True)
class Request:
    time: float
    utility: str
    params: dict
    path: str
    id_fields: tuple = ()  # elink repeats `id`

    @property
    def ids(self):
        return [int(pmid) for pmid in self.params.get("id", "").split(",") if pmid]


class EntrezStandIn:
    def __init__(self, publications=()):
        self.requests = []
        self.faults = deque()
        self.down = False
        self.links = {}  # by link name, then by PMID
        self.links_down = False
        self.unreadable = set()  # the PMIDs whose records always come malformed
        self.hits = {}  # by a query that the stand-in need not understand, its PMIDs
        self.unknown_phrases = set()
        self.unknown_quotations = set()
        self.dates = {"crdt": {}, "mhda": {}}  # by PMID; a record was created today, unless here
        self.delay = 0.0
        self.retry_after = "1"
        self.closing = threading.Event()
        self._records = {}
        self.put(*publications)

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.stand_in = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/entrez/eutils"
        self._thread = threading.Thread(
            target=self._server.serve_forever, args=(0.01,), daemon=True
        )
        self._thread.start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()
        self._thread.join()

    def put(self, *publications):
        self._records.update((publication.pmid, publication) for publication in publications)

    def remove(self, pmid):
        del self._records[pmid]

    def next_fault(self):
        if self.down:
            return "unavailable"
        try:
            return self.faults.popleft()
        except IndexError:
            return None

    def reply(self, request, fault):
        if fault in _CANNED:
            return _CANNED[fault]
        if fault == "invalid_key":
            error = {"error": "API key invalid", "api-key": request.params.get("api_key")}
            return 400, json.dumps(error).encode()
        if fault == "blocked":
            return 302, b""
        if fault == "id_list_empty":
            return 400, b"<eFetchResult><ERROR>ID list is empty!</ERROR></eFetchResult>"
        served = {
            "efetch.fcgi": self._fetch,
            "esearch.fcgi": self._search,
            "elink.fcgi": self._link,
        }
        if request.utility not in served:
            return 404, b"Not Found"
        body = served[request.utility](request, fault)
        if fault == "bad_record":
            body = re.sub(rb"</(ArticleTitle|Count|IdList)>", b"</Broken>", body, count=1)
        return 200, body[: len(body) * 2 // 3] if fault == "ends_early" else body

    def _fetch(self, request, fault):
        known = [self._records[pmid] for pmid in request.ids if pmid in self._records]
        if _STRANGER in request.ids:
            known.append(replace(invented(_STRANGER), doi="10.5555/another.paper"))
        body = to_xml(known[::-1] if fault == "reversed" else known)
        for pmid in self.unreadable:
            body = body.replace(b">%d</PMID>" % pmid, b">%d</PMID><Broken>" % pmid, 1)
        return body

    def _search(self, request, fault):
        dois = set(re.findall(r'"([^"]*)"\[doi\]', request.params.get("term", "").lower()))
        hits = [p.pmid for p in list(self._records.values()) if (p.doi or "").lower() in dois]
        term = request.params.get("term", "")
        hits += [*self._with_word_pairs(term), *self.hits.get(term, ())]
        hits = self._in_dates(hits, request.params)
        if fault == "search_error":
            return b"<eSearchResult><ERROR>Search Backend failed</ERROR></eSearchResult>"
        if fault == "wrong_hit":
            hits = [_STRANGER]
        shown = hits[: min(int(request.params.get("retmax", 20)), 9999)]
        ids = "".join(f"<Id>{pmid}</Id>" for pmid in shown if fault != "search_without_ids")
        result = f"<Count>{len(hits)}</Count><RetMax>{len(shown)}</RetMax><IdList>{ids}</IdList>"
        for phrase in filter(term.__contains__, self.unknown_phrases):
            result += f"<ErrorList><PhraseNotFound>{phrase}</PhraseNotFound></ErrorList>"
        for phrase in filter(term.__contains__, self.unknown_quotations):
            warning = f"<QuotedPhraseNotFound>{phrase}</QuotedPhraseNotFound>"
            result += f"<WarningList>{warning}</WarningList>"
        return f"<eSearchResult>{result}</eSearchResult>".encode()

    def _in_dates(self, hits, params):
        if (kind := params.get("datetype")) not in self.dates:
            return hits
        usual = datetime.now(UTC).date() if kind == "crdt" else date.max
        days = {pmid: f"{self.dates[kind].get(pmid, usual):%Y/%m/%d}" for pmid in hits}
        return [pmid for pmid in hits if params["mindate"] <= days[pmid] <= params["maxdate"]]

    def _with_word_pairs(self, term):
        """The records that have both words of any "(one[tiab] AND other[tiab])" in the term."""
        pairs = re.findall(r"\((\w+)\[tiab\] AND (\w+)\[tiab\]\)", term)
        found = []
        for record in list(self._records.values()) if pairs else ():
            words = set(re.findall(r"\w+", f"{record.title} {record.abstract}".lower()))
            found += [record.pmid] if any(map(words.issuperset, pairs)) else []
        return found

    def _link(self, request, fault):
        if self.links_down or fault in _LINK_CANNED:
            return _LINK_CANNED["link_exception" if self.links_down else fault]
        name, sets = request.params["linkname"], []
        for field in request.id_fields:  # the PMIDs of one field share one merged list
            sources = [int(pmid) for pmid in field.split(",")]
            links = [pmid for each in sources for pmid in self.links.get(name, {}).get(each, ())]
            links = sources + links if links and name == "pubmed_pubmed" else links
            listed = "".join(f"<Link><Id>{pmid}</Id></Link>" for pmid in links)
            listed = "<ERROR>Cannot read</ERROR>" if fault == "link_inner_error" else listed
            found = f"<LinkSetDb><LinkName>{name}</LinkName>{listed}</LinkSetDb>" if listed else ""
            ids = "".join(f"<Id>{pmid}</Id>" for pmid in sources)
            sets.append(f"<LinkSet><IdList>{ids}</IdList>{found}</LinkSet>")
        return f"<eLinkResult>{''.join(sets)}</eLinkResult>".encode()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        stand_in, arrived, url = self.server.stand_in, time.monotonic(), urlsplit(self.path)
        form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        fields = parse_qsl(url.query) + parse_qsl(form)
        ids = tuple(value for name, value in fields if name == "id")
        request = Request(arrived, url.path.rpartition("/")[2], dict(fields), self.path, ids)
        stand_in.requests.append(request)
        fault = stand_in.next_fault()
        assert fault is None or fault in FAULTS + LINK_FAULTS + SEARCH_FAULTS + QUIRKS, fault
        stand_in.closing.wait(None if fault == "stall" else stand_in.delay)
        if fault in ("reset", "stall"):
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.connection.close()
            return
        with contextlib.suppress(ConnectionError):  # the client may have given up
            self._send(*stand_in.reply(request, fault), fault)

    do_GET = do_POST

    def _send(self, status, body, fault):
        stand_in = self.server.stand_in
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        if fault == "retry_after":
            self.send_header("Retry-After", stand_in.retry_after)
        if fault == "blocked":
            self.send_header("Location", f"{stand_in.url}/misuse/error/abuse.shtml")
        self.end_headers()
        if fault == "drip":
            for index in range(len(body)):
                self.wfile.write(body[index : index + 1])
                stand_in.closing.wait(0.02)
        else:
            self.wfile.write(body[: len(body) // 2] if fault == "broken_off" else body)

    def log_message(self, *_):
        pass
