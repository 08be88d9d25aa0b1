"""One-time links: to set a password, and to make the first administrator."""

from datetime import timedelta

from sqlalchemy import Connection

from evgrade.domain.accounts import Credential, Person, Role, SecretKind
from evgrade.domain.errors import NotFound
from evgrade.services.accounts import login, passwords, people
from evgrade.store.accounts import people as stored_people
from evgrade.store.accounts import secrets

INVITATION_LIFETIME = timedelta(days=7)
SETUP_LIFETIME = timedelta(hours=24)
_DEAD = "This link has been used, has expired or was withdrawn."


def invite(connection: Connection, name: str) -> str:
    """Ends their earlier link. A password that they have works until this one is used."""
    person = people.get_enabled(connection, name)
    secrets.delete_all(connection, person.id, SecretKind.INVITATION)
    return secrets.issue(connection, SecretKind.INVITATION, person.id, INVITATION_LIFETIME)


def withdraw(connection: Connection, name: str) -> None:
    secrets.delete_all(connection, people.get(connection, name).id, SecretKind.INVITATION)


def open_invitations(connection: Connection) -> list[Credential]:
    return secrets.live(connection, SecretKind.INVITATION, None)


def invited(connection: Connection, secret: str) -> Person:
    if not (person := secrets.holder(connection, SecretKind.INVITATION, secret)):
        raise NotFound(f"{_DEAD} Ask an administrator for a new one.")
    return person


def accept(connection: Connection, secret: str, password: str) -> str:
    """Gives the secret of a sign-in."""
    hashed = passwords.hashed(password, invited(connection, secret).name)
    stored_people.lock(connection)
    return login.replace_password(connection, invited(connection, secret), hashed)


def offer_setup(connection: Connection) -> str | None:
    """None once there is an administrator."""
    if people.administrators(connection):
        secrets.delete_all(connection, None, SecretKind.SETUP)
        return None
    return secrets.issue(connection, SecretKind.SETUP, None, SETUP_LIFETIME)


def check_setup(connection: Connection, secret: str) -> None:
    if people.administrators(connection):
        raise NotFound(f"{_DEAD} There is an administrator already, who can invite you.")
    if not secrets.is_live(connection, SecretKind.SETUP, secret):
        raise NotFound(f"{_DEAD} Start the service again, and it shows a new one.")


def set_up(connection: Connection, secret: str, name: str, password: str) -> str:
    """Makes the first administrator, and gives the secret of a sign-in."""
    check_setup(connection, secret)
    hashed = passwords.hashed(password, name)
    stored_people.lock(connection)
    check_setup(connection, secret)
    person = people.add(connection, name, Role.ADMIN)
    secrets.delete_all(connection, None, SecretKind.SETUP)
    return login.replace_password(connection, person, hashed)


def site_address(connection: Connection) -> str | None:
    """Where the web app last started."""
    return stored_people.site_address(connection)


def note_site_address(connection: Connection, address: str) -> None:
    stored_people.set_site_address(connection, address)
