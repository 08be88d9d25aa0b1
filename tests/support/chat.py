"""A stand-in for an OpenAI-compatible chat server on loopback, which fails as real ones do."""

import json
import threading
from collections import deque
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import pytest

from evgrade.readers.llm.answers import FindingsAnswer

KEY = "sk-invented-4f1c9a"
_ERRORS = {
    "too_many_requests": (429, {"message": "Rate limit reached"}),
    "loading": (503, {"message": "Loading model"}),
    "server_error": (500, {"message": f"Failed for the key {KEY}"}),
    "no_quota": (429, {"message": "You exceeded your quota", "code": "insufficient_quota"}),
    "wrong_key": (401, {"message": f"Incorrect API key provided: {KEY[:9]}***"}),
    "no_such_model": (404, {"message": "model not found"}),
    "too_long": (400, {"message": "Request too large", "type": "exceed_context_size_error"}),
    "redirect": (307, {}),
}


class Request(NamedTuple):
    headers: dict
    body: dict

    @property
    def kind(self):
        return self.body["response_format"]["json_schema"]["name"]

    @property
    def message(self):
        return self.body["messages"][-1]["content"]

    @property
    def asked(self):
        return json.loads(self.message)


def findings(**stated):
    """An answer that states only these findings. A pair is a value and its quotation."""
    answer = dict.fromkeys(FindingsAnswer.model_fields)
    for name, given in stated.items():
        answer[name] = {"quote": given[1], "value": given[0]} if isinstance(given, tuple) else given
    if answer["sample_size"]:
        answer["sample_size"].setdefault("arms", [])
    return answer


def stance(value, quote, *, sure=True, difference=None):
    return {"quote": quote, "difference": difference, "stance": value, "sure": sure}


def plain_answer(request):
    """States no finding, and finds every claim supported by the title."""
    return findings() if request.kind == "findings" else stance("supports", request.asked["title"])


class ChatStandIn:
    def __init__(self, answer=plain_answer):
        self.answer = answer  # gives an answer, its text, or the name of a fault
        self.requests = []
        self.faults = deque()  # one for each of the next requests
        self.unsupported = set()  # parameters
        self.go = threading.Event()  # replies wait for it
        self.go.set()
        self.open = self.most_open = 0
        self.lock, self.closing = threading.Lock(), threading.Event()

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.stand_in = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.go.set()
        self._server.shutdown()
        self._server.server_close()

    def sent(self, kind):
        return [each.asked for each in self.requests if each.kind == kind]


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        own = self.server.stand_in
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request(dict(self.headers), body)
        with own.lock:
            own.requests.append(request)
            own.open += 1
            own.most_open = max(own.most_open, own.open)
            fault = own.faults.popleft() if own.faults else None
        own.go.wait()
        with own.lock:
            own.open -= 1
        with suppress(OSError):
            if self.path != "/v1/chat/completions":
                self._send(404, {"error": "no such path"})
            elif rejected := min(own.unsupported.intersection(body), default=None):
                error = {"message": f"Unsupported parameter: '{rejected}'", "param": rejected}
                self._send(400, {"error": error})
            else:
                self._answer(own, request, fault)

    def _answer(self, own, request, fault):
        answer = own.answer(request)
        fault = fault or (answer if isinstance(answer, str) else None)
        if fault in _ERRORS:
            status, error = _ERRORS[fault]
            headers = {"retry-after-ms": "150"} if fault == "too_many_requests" else {}
            return self._send(status, {"error": error}, headers | {"Location": f"{own.url}/other"})
        if fault == "stall":
            return own.closing.wait(30)
        if fault == "trickle":
            self.send_response(200)
            self.end_headers()
            while not own.closing.wait(0.02):
                self.wfile.write(b" ")
        if fault == "not_a_completion":
            return self._send(200, "Down for maintenance")
        text = answer if isinstance(answer, str) else json.dumps(answer)
        content = {
            "cut": text[:40],
            "invalid_json": text[:-1],
            "wrong_shape": '{"grade": "A"}',
            "refusal": None,
            "refusal_in_content": "I cannot help with medical questions.",
            "thinks": f"<think>{{Let me see.}}</think>\n```json\n{text}\n```",
        }.get(fault, text)
        message = {"content": content, "refusal": "I cannot." if fault == "refusal" else None}
        finish = {"cut": "length", "filtered": "content_filter"}.get(fault, "stop")
        read = sum(len(each["content"]) for each in request.body["messages"]) // 4
        usage = {
            "prompt_tokens": read // 2 if fault == "shortened" else read,
            "completion_tokens": len(text) // 4,
        }
        choice = {"message": message, "finish_reason": finish}
        self._send(200, {"choices": [choice], "usage": usage})

    def _send(self, status, value, headers=()):
        body = json.dumps(value).encode()
        self.send_response(status)
        for header in (dict(headers) | {"Content-Length": len(body)}).items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body)


@pytest.fixture
def chat(monkeypatch):
    """The stand-in, set up as the operator's model. Name it before `workspace` or `cli`."""
    with ChatStandIn() as stand_in:
        monkeypatch.setenv("EVGRADE_READER_URL", stand_in.url)
        monkeypatch.setenv("EVGRADE_READER_MODEL", "stand-in")
        monkeypatch.setenv("EVGRADE_READER_KEY", KEY)
        monkeypatch.setenv("EVGRADE_READER_PATIENCE_SECONDS", "1")
        yield stand_in
