"""The sign-in's cookie, and the one that carries a message across a redirect."""

from urllib.parse import quote, unquote

from starlette.requests import Request
from starlette.responses import Response

from evgrade.services.accounts.login import LIFETIME
from evgrade.web.safety.headers import is_secure

SIGN_IN = "evgrade"
_FLASH = "evgrade_flash"
_FLASH_CHARACTERS = 300  # escaped, these fit a cookie's 4 kB in any script


def _sign_in_name(request: Request) -> str:
    """Name the sign-in cookie. Over TLS, its prefix keeps sibling hosts from setting it."""
    return f"__Host-{SIGN_IN}" if is_secure(request) else SIGN_IN


def sign_in_secret(request: Request) -> str | None:
    return request.cookies.get(_sign_in_name(request))


def set_sign_in(request: Request, response: Response, secret: str | None) -> None:
    """Set the sign-in cookie, or with None remove it."""
    response.set_cookie(
        _sign_in_name(request),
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
