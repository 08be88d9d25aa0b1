"""Settings, read from the environment."""

import os
from datetime import time
from pathlib import Path
from typing import Annotated
from zoneinfo import ZoneInfo

from platformdirs import user_data_path
from pydantic import AfterValidator, Field, HttpUrl, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from evgrade.domain.errors import InputError

_NCBI_ENTREZ = "https://eutils.ncbi.nlm.nih.gov/entrez/eutils"
_NCBI_CONVERTER = "https://pmc.ncbi.nlm.nih.gov/tools/idconv/api/v1/articles/"
NO_READER = (
    "No language model is set up. The operator sets EVGRADE_READER_URL and EVGRADE_READER_MODEL."
)


def _default_home() -> Path:
    # PostgreSQL will not run as root, and no other account can enter /root.
    return Path("/var/lib/evgrade") if os.geteuid() == 0 else user_data_path("evgrade")


def _without_path(url: HttpUrl) -> HttpUrl:
    """Refuse a URL that has a path, a query or a user."""
    if url.path not in (None, "/") or url.query or url.username:
        raise ValueError("give only a scheme, a host and perhaps a port")
    return url


def _without_secrets(url: HttpUrl) -> HttpUrl:
    """Refuse a URL that has a user or a query, since people are shown it."""
    if url.username or url.password or url.query or url.fragment:
        raise ValueError("give no user or query. A key goes in EVGRADE_READER_KEY")
    return url


def _header_safe(key: SecretStr) -> SecretStr:
    text = key.get_secret_value().strip()
    if not (text.isascii() and text.isprintable()):
        raise ValueError("it has a character that no key has")
    return SecretStr(text)


class Settings(BaseSettings):
    """The EVGRADE_ and NCBI_ environment variables. docs/operations.md describes them."""

    model_config = SettingsConfigDict(env_prefix="EVGRADE_", env_ignore_empty=True, frozen=True)

    home: Annotated[Path, AfterValidator(lambda path: path.expanduser().resolve())] = Field(
        default_factory=_default_home
    )
    database_url: SecretStr | None = None
    broker_url: SecretStr | None = None
    entrez_url: str = _NCBI_ENTREZ
    pmcid_converter_url: HttpUrl | None = None
    entrez_patience_seconds: float = Field(40, gt=0, le=3600)
    ncbi_api_key: SecretStr | None = Field(None, validation_alias="NCBI_API_KEY")
    ncbi_email: str | None = Field(None, validation_alias="NCBI_EMAIL")
    lease_seconds: float = Field(60, ge=1, le=86_400)
    chunk_size: int = Field(5000, ge=1, le=10_000)
    nightly_time: time = time(2, 0)
    time_zone: ZoneInfo = ZoneInfo("UTC")
    refresh_days: float = Field(7, ge=0, le=36_500)
    refresh_requests: int = Field(500, ge=0, le=100_000)
    web_url: Annotated[HttpUrl, AfterValidator(_without_path)] | None = None
    trusted_proxies: str = "127.0.0.1,::1"
    upload_megabytes: int = Field(100, ge=1, le=2048)
    requests_per_minute: int = Field(6000, ge=1)
    watch_requests: int = Field(500, ge=0, le=100_000)
    smtp_url: SecretStr | None = None
    digest_from: str | None = None
    digest_to: str | None = None
    reader_url: Annotated[HttpUrl, AfterValidator(_without_secrets)] | None = None
    reader_model: str | None = None
    reader_key: Annotated[SecretStr, AfterValidator(_header_safe)] | None = None
    reader_concurrency: int = Field(4, ge=1, le=64)
    reader_daily_tokens: int = Field(5_000_000, ge=0)
    reader_answer_tokens: int = Field(4000, ge=100, le=100_000)
    reader_timeout_seconds: float = Field(300, gt=0, le=3600)
    reader_patience_seconds: float = Field(60, gt=0, le=3600)

    @property
    def reader_address(self) -> str | None:
        """The language model's address, or None unless the operator has set one up."""
        return str(self.reader_url).rstrip("/") if self.reader_url and self.reader_model else None

    def require_reader(self) -> tuple[str, str]:
        """Give the language model's address and name, or raise InputError."""
        if not (self.reader_address and self.reader_model):
            raise InputError(NO_READER)
        return self.reader_address, self.reader_model

    @property
    def pmcid_converter(self) -> str | None:
        """The converter's URL. None if Entrez is pointed elsewhere, so that NCBI is not asked."""
        if self.pmcid_converter_url:
            return str(self.pmcid_converter_url)
        return _NCBI_CONVERTER if self.entrez_url == _NCBI_ENTREZ else None

    @property
    def sweep_seconds(self) -> float:
        """How often workers look for lost work."""
        return min(5, self.lease_seconds / 2)


def load_settings() -> Settings:
    """Read the settings, with errors that never repeat a value."""
    try:
        return Settings()  # type: ignore[call-arg]
    except ValidationError as error:
        # Built by hand, because pydantic's own message repeats the values.
        problems = (f"EVGRADE_{str(e['loc'][0]).upper()}: {e['msg']}" for e in error.errors())
        raise InputError("; ".join(problems)) from None
