"""The web app on loopback, with people of each role."""

import html
import re
import socket
import threading
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property

import httpx
import uvicorn

from evgrade.domain.accounts import Role
from evgrade.domain.errors import NotFound
from evgrade.services.accounts import login, people, tokens
from evgrade.services.workspace import connect
from evgrade.settings import load_settings
from evgrade.web.app import create_app
from evgrade.web.safety.cookies import SIGN_IN
from tests.support.processes import until


class Site:
    """It starts, and reads the settings, when it is first used."""

    def __init__(self, settings=None):
        self._settings, self._stack = settings, ExitStack()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._stack.close()

    @cached_property
    def workspace(self):
        workspace = replace(connect(self._settings or load_settings()), serves_pages=True)
        self._stack.callback(workspace.engine.dispose)
        return workspace

    @cached_property
    def app(self):
        return create_app(self.workspace)

    @cached_property
    def url(self):
        listener = self._stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        config = uvicorn.Config(
            self.app, log_config=None, access_log=False, ws="none", timeout_graceful_shutdown=5
        )
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        self._stack.callback(thread.join)
        self._stack.callback(setattr, server, "should_exit", True)
        until(lambda: server.started)
        return f"http://127.0.0.1:{listener.getsockname()[1]}"

    def person(self, role, name=None):
        """By default they are called by their role."""
        with self.workspace.transaction() as connection:
            try:
                return people.get(connection, name or role)
            except NotFound:
                return people.add(connection, name or role, Role(role))

    def cookie(self, role, name=None):
        person = self.person(role, name)
        with self.workspace.transaction() as connection:
            return login.start_session(connection, person)

    def token(self, role, name=None):
        person = self.person(role, name)
        with self.workspace.transaction() as connection:
            return tokens.create(connection, person.name)

    def client(self, role=None, name=None):
        """As a browser on our own pages. Without a role, nobody is signed in."""
        client = self._client(self.url, {"Origin": self.url})
        if role:
            client.cookies.set(SIGN_IN, self.cookie(role, name), domain="127.0.0.1")
        return client

    def api(self, role=None, name=None):
        headers = {"Authorization": f"Bearer {self.token(role, name)}"} if role else {}
        return self._client(f"{self.url}/api/v1/", headers)

    def _client(self, base, headers):
        # Plain HTTP needs no certificates, and loading them takes longer than most tests.
        client = httpx.Client(
            base_url=base, headers=headers, timeout=60, trust_env=False, verify=False
        )
        return self._stack.enter_context(client)


def assert_accessible(page):
    from axe_playwright_python.sync_playwright import Axe

    faults = [
        (fault["id"], [node["html"][:200] for node in fault["nodes"][:3]])
        for fault in Axe().run(page).response["violations"]
        if fault["impact"] in ("serious", "critical")
    ]
    assert faults == [], page.url


def finished(client, path, method="GET", **options):
    """Ask for a page that may be left to the workers, and give it once it is done."""
    reply = client.request(method, path, **options)
    if not reply.is_redirect:
        return reply
    address = reply.headers["location"]
    until(lambda: client.get(f"{address}/progress").status_code != 200)
    return client.get(address)


def field(reply, name):
    """The value of a page's first input of that name."""
    return html.unescape(re.search(f'<input[^>]* name="{name}" value="([^"]*)"', reply.text)[1])
