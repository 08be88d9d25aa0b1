"""Where the web app is, and its one-time links. Commands import this, so it imports little."""

from evgrade.settings import Settings

DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 8642


def site_address(settings: Settings, otherwise: str | None) -> str:
    return str(settings.web_url or otherwise or f"http://{DEFAULT_HOST}:{DEFAULT_PORT}").rstrip("/")


def invitation_link(site: str, secret: str) -> str:
    return f"{site}/invitation/{secret}"


def setup_link(site: str, secret: str) -> str:
    return f"{site}/setup/{secret}"
