"""The headers that a request must bring, and those that every reply gets."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from evgrade.settings import Settings

LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
REPLY_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self' data:; font-src 'self'; connect-src 'self'; form-action 'self'; "
    "base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Referrer-Policy": "strict-origin",  # or a proxy would log the secrets of one-time links
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_WRONG_HOST = (
    "evgrade does not answer to this host name. "
    "Set EVGRADE_WEB_URL to the address that people open."
)


class SafeHeaders:
    """Middleware that adds the security headers, and refuses a Host that is not ours.

    Such a Host is how another site's script would reach loopback.
    """

    def __init__(self, app: ASGIApp, settings: Settings, listening_as: str | None) -> None:
        self._app = app
        names = (*LOOPBACK_NAMES, listening_as, settings.web_url and settings.web_url.host)
        self._hosts = {name.strip("[]").lower() for name in names if name}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if scope["path"].startswith("/static/"):
                    headers.setdefault("Cache-Control", "no-cache")
                if is_secure(Request(scope)):
                    headers.setdefault("Strict-Transport-Security", "max-age=31536000")
                for name, value in REPLY_HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        # A load balancer asks after health by whatever name it has for this machine.
        allowed = self._is_ours(scope) or scope["path"] == "/healthz"
        reply = self._app if allowed else PlainTextResponse(_WRONG_HOST, 400)
        await reply(scope, receive, send_safely)

    def _is_ours(self, scope: Scope) -> bool:
        host = Headers(scope=scope).get("host", "").lower()
        name, _, port = host.rpartition(":")
        name = (name if port.isdecimal() else host).strip("[]")
        return name in self._hosts or name == scope["server"][0]


def is_secure(request: Request) -> bool:
    """Whether the browser came over TLS, which a proxy has ended."""
    public = request.app.state.workspace.settings.web_url
    by_public_name = public and public.scheme == "https" and public.host == request.url.hostname
    return bool(by_public_name) or request.url.scheme == "https"


def refuse_cross_site(request: Request) -> None:
    """Refuse a request that the browser says comes from another site."""
    if request.method in ("GET", "HEAD"):
        return
    site, origin = request.headers.get("sec-fetch-site"), request.headers.get("origin")
    if site:
        ours = site == "same-origin"
    elif origin:  # over plain HTTP beyond loopback, browsers send only this
        ours = origin.partition("://")[2].lower() == request.headers["host"].lower()
    else:
        ours = not request.cookies
    if not ours:
        raise HTTPException(
            403, "This form did not come from evgrade's own page. Nothing was done."
        )
