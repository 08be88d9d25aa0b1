"""Mailing each recipient the news and withdrawals that they have not been told of.

The message's text is in `reports/watches.py`.
"""

from collections import defaultdict

from evgrade.domain.errors import EvgradeError
from evgrade.reports.watches import digest_text
from evgrade.runtime.mail import Mailer
from evgrade.services.workspace import Workspace
from evgrade.store.watches import digests, news


def send_digest(workspace: Workspace) -> bool:
    """Mail the digest, and say whether there was one. The caller holds the watches' lock."""
    settings = workspace.settings
    if not (settings.smtp_url or settings.digest_to):
        return False
    url = settings.smtp_url.get_secret_value() if settings.smtp_url else None
    mailer = Mailer(url, settings.digest_from, settings.digest_to)
    web_url = str(settings.web_url) if settings.web_url else None
    with workspace.transaction() as connection:
        withdrawals = digests.untold_withdrawals(connection)
        entries = [*digests.untold_news(connection), *withdrawals]
        told = digests.partly_told(connection)
        digests.close(connection, mailer.recipients)
        audiences = defaultdict(list)  # recipients, by the entries that they lack
        for recipient in mailer.recipients:
            if lacking := tuple(each for each in entries if recipient not in told.get(each, ())):
                audiences[lacking].append(recipient)
        texts = {
            lacking: digest_text(
                news.load_pairs(connection, [each[:2] for each in lacking if not each.withdrawal]),
                [withdrawals[each] for each in lacking if each.withdrawal],
                web_url,
            )
            for lacking in audiences
        }
    if not audiences:
        return False
    refused: dict[str, str] = {}
    with mailer.connected() as send:
        for lacking, recipients in audiences.items():
            refused |= send(recipients, *texts[lacking])
            # Marked only now: a run that is killed may repeat a digest, but never loses one.
            with workspace.transaction() as connection:
                digests.mark_told(connection, lacking, set(recipients) - refused.keys())
                digests.close(connection, mailer.recipients)
    if refused:
        listed = ", ".join(f"{address} ({reply})" for address, reply in refused.items())
        raise EvgradeError(
            f"The mail server refused the digest for {listed}. The next run tries again."
        )
    return True
