"""Mailing what is new, once."""

from evgrade.reports.watching import digest_text
from evgrade.runtime.mail import Mailer
from evgrade.services.workspace import Workspace
from evgrade.store.watching import digests, news


def send_digest(workspace: Workspace) -> bool:
    """Whether one was sent. The caller holds the watches' lock."""
    settings = workspace.settings
    if not (settings.smtp_url or settings.digest_to):
        return False
    url = settings.smtp_url.get_secret_value() if settings.smtp_url else None
    mailer = Mailer(url, settings.digest_from, settings.digest_to)
    with workspace.transaction() as connection:
        untold, withdrawals = (
            digests.untold_news(connection),
            digests.untold_withdrawals(connection),
        )
        found = news.of_pairs(connection, [(each.item_id, each.pmid) for each in untold])
    if not (entries := [*untold, *withdrawals]):
        return False
    web_url = str(settings.web_url) if settings.web_url else None
    subject, body = digest_text(found, list(withdrawals.values()), web_url)
    with mailer.connected() as send:
        # Marked first, and as late as can be: a process that dies here must not mail it twice.
        with workspace.transaction() as connection:
            digests.mark_told(connection, entries)
        try:
            send(subject, body)
        except OSError:
            with workspace.transaction() as connection:
                digests.mark_untold(connection, entries)
            raise
    return True
