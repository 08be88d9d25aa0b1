"""The sign-in's cookie, and those that carry a message or a new secret across a redirect."""

from urllib.parse import parse_qsl, quote, unquote, urlencode

from starlette.requests import Request
from starlette.responses import Response

from evgrade.services.accounts.login import LIFETIME
from evgrade.web.safety.headers import is_secure

SIGN_IN = "evgrade"
_SHOWN_ONCE = "evgrade_once"
_FLASH = "evgrade_flash"
_FLASH_CHARACTERS = 300  # escaped, these fit a cookie's 4 kB in any script


def _own_name(request: Request, name: str) -> str:
    """Name a cookie with a secret. Over TLS, its prefix keeps sibling hosts from setting it."""
    return f"__Host-{name}" if is_secure(request) else name


def sign_in_secret(request: Request) -> str | None:
    return request.cookies.get(_own_name(request, SIGN_IN))


def set_sign_in(request: Request, response: Response, secret: str | None) -> None:
    """Set the sign-in cookie, or with None remove it."""
    response.set_cookie(
        _own_name(request, SIGN_IN),
        secret or "",
        max_age=int(LIFETIME.total_seconds()) if secret else 0,
        secure=is_secure(request),
        httponly=True,
    )


def set_flash(response: Response, message: str) -> None:
    response.set_cookie(_FLASH, quote(message[:_FLASH_CHARACTERS], safe=""), 60, httponly=True)


def flash(request: Request) -> str | None:
    return unquote(request.cookies.get(_FLASH, "")) or None


def clear_flash(response: Response) -> None:
    response.delete_cookie(_FLASH, httponly=True)


def set_shown_once(request: Request, response: Response, values: dict[str, str]) -> None:
    """Hand a new link or token to the next page, or with no values remove it."""
    response.set_cookie(
        _own_name(request, _SHOWN_ONCE),
        quote(urlencode(values), safe=""),
        max_age=60 if values else 0,
        secure=is_secure(request),
        httponly=True,
        samesite="strict",
    )


def shown_once(request: Request) -> dict[str, str]:
    return dict(parse_qsl(unquote(request.cookies.get(_own_name(request, _SHOWN_ONCE), ""))))
