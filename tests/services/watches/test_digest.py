import subprocess
import sys
from dataclasses import replace

import pytest

from evgrade.domain.errors import InputError
from evgrade.runtime.mail import Mailer
from tests.support.shared import ROOT
from tests.support.watching import ANOTHER_CASE, CITED, TRIAL, UNRELATED, MailServer

RUN = ("watch", "run", "--offline")
KILLED_WHILE_SENDING = """
import os, smtplib
from evgrade.cli.main import main

smtplib.SMTP.data = lambda *_: os.kill(os.getpid(), 9)
main()
"""


@pytest.fixture
def mail(monkeypatch):
    with MailServer() as server:
        monkeypatch.setenv("EVGRADE_SMTP_URL", server.url)
        monkeypatch.setenv("EVGRADE_DIGEST_TO", "Ann <ann@example.org>; bo@example.org")
        yield server


def test_news_and_retractions_are_mailed_once_and_nothing_else(watched, mail):
    cli = watched
    cli.store(UNRELATED)
    cli(*RUN)
    assert mail.commands == []

    cli.store(replace(TRIAL, title="Colchicine für gout: a randomized trial."), ANOTHER_CASE)
    mail.refusing = True
    assert "next run tries again" in cli(*RUN, code=1).err
    mail.refusing = False
    assert "digest was sent" in cli(*RUN).out
    cli(*RUN)
    [message] = mail.messages
    assert message["Subject"] == "evgrade: 1 alert, 1 related record"
    assert message["To"] == "ann@example.org, bo@example.org"
    for part in ("gout (items): would change the grade; C would be", "für", str(ANOTHER_CASE.pmid)):
        assert part in message.get_content()

    cli.store(replace(CITED, publication_types=("Retracted Publication",)))
    cli(*RUN)
    cli(*RUN)
    [_, message] = mail.messages
    assert message["Subject"] == "evgrade: 1 withdrawn citation"
    assert "gout (items): retracted" in message.get_content()


def test_a_refused_recipient_is_named_and_alone_is_mailed_again(watched, mail):
    watched.store(TRIAL)
    mail.refused_addresses.add("bo@example.org")
    for _ in range(2):
        assert "bo@example.org (550 mailbox full)" in watched(*RUN, code=1).err
    mail.refused_addresses.clear()
    watched(*RUN)
    watched(*RUN)
    first, second = mail.messages
    assert (second["To"], second.get_content()) == ("bo@example.org", first.get_content())


def test_a_run_that_is_killed_while_sending_loses_no_digest(watched, mail):
    watched.store(TRIAL)
    killed = subprocess.run([sys.executable, "-c", KILLED_WHILE_SENDING, *RUN], cwd=ROOT)
    assert (killed.returncode, mail.messages) == (-9, [])
    watched(*RUN)
    assert [message["Subject"] for message in mail.messages] == ["evgrade: 1 alert"]


def test_it_says_where_to_decide(watched, mail, monkeypatch):
    watched.store(TRIAL)
    watched(*RUN)
    monkeypatch.setenv("EVGRADE_WEB_URL", "https://evgrade.example.org/")
    watched.store(ANOTHER_CASE)
    watched(*RUN)
    without, with_address = (message.get_content() for message in mail.messages)
    assert "under News" in without
    assert "https://evgrade.example.org/news" in with_address.split()


def test_a_password_is_neither_sent_in_the_clear_nor_shown(watched, mail, monkeypatch):
    monkeypatch.setenv("EVGRADE_SMTP_URL", mail.url.replace("//", "//ann:hunter2@"))
    watched.store(TRIAL)
    said = watched(*RUN, code=1).err
    assert ("STARTTLS" in said, "hunter2" in said) == (True, False)
    assert [command.split()[0] for command in mail.commands] == ["ehlo"]
    assert len(watched.rows("watch", "news")) == 1


@pytest.mark.parametrize(
    ("url", "recipients", "setting"),
    [
        (None, "ann@example.org", "SMTP_URL"),
        ("localhost:25", "ann@example.org", "SMTP_URL"),
        ("smtp://ann:pass/word@localhost", "ann@example.org", "SMTP_URL"),
        ("smtp://localhost", None, "DIGEST_TO"),
        ("smtp://localhost", "ann", "DIGEST_TO"),
    ],
)
def test_a_wrong_setting_is_named(url, recipients, setting):
    with pytest.raises(InputError, match=setting):
        Mailer(url, None, recipients)
