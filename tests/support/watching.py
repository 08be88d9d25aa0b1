"""Invented records around an item on gout, and a mail server on loopback."""

import email
import email.policy
import socketserver
import threading

from evgrade.pubmed.publication import Section
from tests.support.invented.records import invented
from tests.support.invented.trials import trial

_CASE = (
    "We report the case of a man of 61 with gout. He took colchicine, and his pain eased. "
    "Colchicine may help in gout."
)
CITED = invented(
    900000001,
    "case_report",
    title="Colchicine for gout: a case report.",
    sections=(Section("", "", _CASE),),
    year=2001,
)
TRIAL = trial(900000011, "colchicine", "gout", year=2026)
ANOTHER_CASE = invented(
    900000012, "case_report", title="Gout and colchicine: a case report.", sections=CITED.sections
)
UNRELATED = trial(900000013, "metformin", "diabetes", outcome="stroke", year=2026)


class MailServer(socketserver.ThreadingTCPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Session)
        self.url = f"smtp://127.0.0.1:{self.server_address[1]}"
        self.messages, self.commands = [], []
        self.refusing = False
        self.refused_addresses = set()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Session(socketserver.StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        for line in self.rfile:
            self.server.commands.append(line.decode().strip())
            if line.lower() == b"data\r\n":
                self.wfile.write(self._data())
            elif any(
                f"to:<{each}>" in line.decode().lower() for each in self.server.refused_addresses
            ):
                self.wfile.write(b"550 mailbox full\r\n")
            else:
                self.wfile.write(b"250 ok\r\n")

    def _data(self):
        self.wfile.write(b"354 go on\r\n")
        text = b"".join(iter(self.rfile.readline, b".\r\n"))
        if self.server.refusing:
            return b"451 try later\r\n"
        self.server.messages.append(email.message_from_bytes(text, policy=email.policy.default))
        return b"250 ok\r\n"
