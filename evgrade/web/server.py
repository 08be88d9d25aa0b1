"""Running the web server: alone, or in a thread beside the queue."""

import errno
import ipaddress
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from threading import Thread

import uvicorn

from evgrade.domain.errors import EvgradeError
from evgrade.progress import Progress
from evgrade.services.accounts import links, people
from evgrade.services.workspace import Workspace, connect
from evgrade.settings import Settings
from evgrade.web.app import create_app
from evgrade.web.links import DEFAULT_PORT, setup_link, site_address

_GRACE_SECONDS = 10
# A page gives up the GIL at each query, dozens of times. While another thread parses a file, each
# wait for it takes this long; with Python's 5 ms, pages took six to ten times as long.
_SWITCH_SECONDS = 0.0002


class PortBusy(EvgradeError):
    pass


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host.strip("[]"), port), family=family)
    except (OSError, TypeError) as error:  # the second: a name that no host can have
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise PortBusy(f"Port {port} is busy. Choose another with --port.") from None
        raise EvgradeError(f"Cannot listen on {host}, port {port}: {error}") from None
    # Connections inherit it. Without, each reply waits 40 ms between its head and its body.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def listen_where_free(host: str, progress: Progress) -> socket.socket:
    try:
        return listen(host, DEFAULT_PORT)
    except PortBusy:
        progress.note(f"Warning: port {DEFAULT_PORT} is busy, so the web app takes a free one.")
        return listen(host, 0)


@contextmanager
def running(
    settings: Settings, listener: socket.socket, host: str, progress: Progress
) -> Iterator[Thread]:
    workspace = replace(connect(settings), serves_pages=True)
    server = uvicorn.Server(
        uvicorn.Config(
            create_app(workspace, host),
            log_config=None,
            access_log=False,  # it would hold the secrets of one-time links
            server_header=False,
            ws="none",
            forwarded_allow_ips=settings.trusted_proxies,
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
    )
    thread = Thread(target=server.run, args=([listener],), daemon=True)
    usual = sys.getswitchinterval()
    sys.setswitchinterval(_SWITCH_SECONDS)
    thread.start()
    try:
        _greet(workspace, listener, host, progress)
        yield thread
    finally:
        server.should_exit = True
        thread.join()
        sys.setswitchinterval(usual)
        workspace.engine.dispose()


def warning_about(settings: Settings, address: str) -> str | None:
    behind_tls = settings.web_url and settings.web_url.scheme == "https"
    if behind_tls or ipaddress.ip_address(address).is_loopback:
        return None
    return (
        f"Warning: listening on {address} without TLS, so passwords and tokens cross the network "
        "unencrypted. Put a proxy with TLS in front, and set EVGRADE_WEB_URL to its https address."
    )


def _greet(workspace: Workspace, listener: socket.socket, host: str, progress: Progress) -> None:
    number, port = listener.getsockname()[:2]
    bound = ipaddress.ip_address(number)
    shown = ("::1" if bound.version == 6 else "127.0.0.1") if bound.is_unspecified else host
    own = f"http://[{shown.strip('[]')}]:{port}" if ":" in shown else f"http://{shown}:{port}"
    site = site_address(workspace.settings, own)
    with workspace.transaction() as connection:
        links.set_site_address(connection, site)
        secret = links.offer_setup(connection)
        admins = people.administrators(connection)
    if warning := warning_about(workspace.settings, number):
        progress.note(warning)
    progress.note(f"The web app is at {site}" + (f" (here, {own})" if site != own else ""))
    if secret:
        progress.note("This link makes the first administrator. It works once, within a day:")
        progress.note(setup_link(site, secret))
    elif not any(admin.has_password for admin in admins):
        progress.note("No administrator has a password. `evgrade users invite NAME` prints a link.")
