"""Sending plain text by SMTP."""

import smtplib
import ssl
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from email.message import EmailMessage
from email.utils import formatdate, getaddresses, make_msgid
from functools import partial
from urllib.parse import unquote, urlsplit

from evgrade.domain.errors import EvgradeError, InputError

_TIMEOUT_SECONDS = 30
_URL_FORM = "EVGRADE_SMTP_URL must look like smtp://HOST:PORT or smtps://USER:PASSWORD@HOST:PORT."


class Mailer:
    """A password is sent only over TLS: from the start with smtps, else by STARTTLS."""

    def __init__(self, url: str | None, sender: str | None, recipients: str | None) -> None:
        try:
            self._url = urlsplit(url or "")
            self._host, self._port = self._url.hostname or "", self._url.port or 0
        except ValueError:
            raise InputError(_URL_FORM) from None
        if self._url.scheme not in ("smtp", "smtps") or not self._host or self._url.path.strip("/"):
            raise InputError(_URL_FORM)
        self.recipients = _addresses(recipients, "EVGRADE_DIGEST_TO")
        self._sender = _addresses(sender or recipients, "EVGRADE_DIGEST_FROM")[0]

    @contextmanager
    def connected(self) -> Iterator[Callable[[Sequence[str], str, str], dict[str, str]]]:
        """Connect, and give a function that mails recipients a subject and a body."""
        secure, user = self._url.scheme == "smtps", unquote(self._url.username or "")
        context = ssl.create_default_context()
        connect = partial(smtplib.SMTP_SSL, context=context) if secure else smtplib.SMTP
        try:
            with closing(connect(self._host, self._port, timeout=_TIMEOUT_SECONDS)) as server:
                if user and not secure:
                    server.starttls(context=context)
                if user:
                    server.login(user, unquote(self._url.password or ""))
                yield partial(self._send, server)
                with suppress(OSError):
                    server.quit()
        except (OSError, UnicodeError) as error:
            cause = error if isinstance(error, OSError) else "the address or password is not ASCII"
            raise EvgradeError(
                f"The digest was not sent by {self._host} ({cause}). The next run tries again."
            ) from None

    def _send(
        self, server: smtplib.SMTP, recipients: Sequence[str], subject: str, body: str
    ) -> dict[str, str]:
        """Send one message, and return the server's reply for each recipient that it refused."""
        message = EmailMessage()
        message["From"], message["To"] = self._sender, ", ".join(recipients)
        message["Subject"], message["Date"] = subject, formatdate()
        message["Message-ID"] = make_msgid(domain=self._sender.partition("@")[2])
        message["Auto-Submitted"] = "auto-generated"
        message.set_content(body, cte="quoted-printable")
        try:
            refused = server.send_message(message)
        except smtplib.SMTPRecipientsRefused as error:
            refused = error.recipients
            if len(refused) < len(set(recipients)):  # it hung up part-way, so nobody got it
                raise
        return {
            address: f"{code} {reply.decode(errors='replace')}"
            for address, (code, reply) in refused.items()
        }


def _addresses(text: str | None, setting: str) -> list[str]:
    typed = [part for part in (text or "").replace(";", ",").split(",") if part.strip()]
    found = [address for _, address in getaddresses(typed)]
    if not found or not all(
        "@" in each and each.isascii() and each.isprintable() for each in found
    ):
        raise InputError(f"{setting} must be e-mail addresses, with commas between them.")
    return found
