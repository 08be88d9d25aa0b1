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
    """Make a link with which a person sets their password, and give its secret.

    Their earlier link ends. A password that they have works until this one is used.
    """
    person = people.get_enabled(connection, name)
    secrets.delete_all(connection, person.id, SecretKind.INVITATION)
    return secrets.issue(connection, SecretKind.INVITATION, person.id, INVITATION_LIFETIME)


def withdraw(connection: Connection, name: str) -> None:
    """End a person's invitation link."""
    secrets.delete_all(connection, people.get(connection, name).id, SecretKind.INVITATION)


def open_invitations(connection: Connection) -> list[Credential]:
    return secrets.list_live(connection, SecretKind.INVITATION, None)


def invited(connection: Connection, secret: str) -> Person:
    """Find whom an invitation link is for, or raise NotFound if it no longer works."""
    if not (person := secrets.owner_of(connection, SecretKind.INVITATION, secret)):
        raise NotFound(f"{_DEAD} Ask an administrator for a new one.")
    return person


def accept(connection: Connection, secret: str, password: str) -> str:
    """Use an invitation to set the password, and give the secret of a new sign-in."""
    hashed = passwords.hash_password(password, invited(connection, secret).name)
    stored_people.lock(connection)
    return login.replace_password(connection, invited(connection, secret), hashed)


def offer_setup(connection: Connection) -> str | None:
    """Make the link that creates the first administrator. None once there is one."""
    if people.administrators(connection):
        secrets.delete_all(connection, None, SecretKind.SETUP)
        return None
    return secrets.issue(connection, SecretKind.SETUP, None, SETUP_LIFETIME)


def check_setup(connection: Connection, secret: str) -> None:
    """Raise NotFound unless this set-up link can still create an administrator."""
    if people.administrators(connection):
        raise NotFound(f"{_DEAD} There is an administrator already, who can invite you.")
    if not secrets.is_live(connection, SecretKind.SETUP, secret):
        raise NotFound(f"{_DEAD} Start the service again, and it shows a new one.")


def set_up(connection: Connection, secret: str, name: str, password: str) -> str:
    """Create the first administrator, and give the secret of a new sign-in."""
    check_setup(connection, secret)
    hashed = passwords.hash_password(password, name)
    stored_people.lock(connection)
    check_setup(connection, secret)
    person = people.add(connection, name, Role.ADMIN)
    secrets.delete_all(connection, None, SecretKind.SETUP)
    return login.replace_password(connection, person, hashed)


def site_address(connection: Connection) -> str | None:
    """Give the address at which the web app last started, for printing links."""
    return stored_people.site_address(connection)


def set_site_address(connection: Connection, address: str) -> None:
    stored_people.set_site_address(connection, address)
