"""Adding people, and changing what they may do."""

from sqlalchemy import Connection

from evgrade.domain.accounts import Person, Role, SecretKind
from evgrade.domain.errors import Conflict, InputError, NotFound
from evgrade.domain.review.decisions import name_key
from evgrade.store.accounts import people, secrets

NAME_CHARACTERS = 100


def add(connection: Connection, name: str, role: Role) -> Person:
    name = " ".join(name.split())
    if not 0 < len(name) <= NAME_CHARACTERS or not name.isprintable():
        raise InputError(f"A name has 1 to {NAME_CHARACTERS} visible characters.")
    people.lock(connection)
    if taken := people.find(connection, name_key(name)):
        state = ", and is disabled" if taken.disabled else ""
        raise Conflict(f"{taken.name} has an account already{state}.")
    return people.add(connection, name, name_key(name), role)


def get(connection: Connection, name: str) -> Person:
    if not (person := people.find(connection, name_key(name))):
        raise NotFound(f"Nobody here is called {name[:NAME_CHARACTERS]!r}.")
    return person


def get_enabled(connection: Connection, name: str) -> Person:
    """Find a person who is not disabled, and keep them so until the transaction ends."""
    people.lock(connection)
    if (person := get(connection, name)).disabled:
        raise Conflict(f"{person.name} is disabled. Enable them first.")
    return person


def list_people(connection: Connection) -> list[Person]:
    return people.list_all(connection)


def administrators(connection: Connection) -> list[Person]:
    """List the administrators who are not disabled."""
    return [one for one in people.list_all(connection) if one.may(Role.ADMIN) and not one.disabled]


def set_role(connection: Connection, name: str, role: Role, *, by: Person | None = None) -> Person:
    """Change a person's role. `by`, if given, must be another administrator."""
    person = _lock_for_change(connection, name, by)
    people.set_role(connection, person.id, role)
    return get(connection, name)


def disable(connection: Connection, name: str, *, by: Person | None = None) -> Person:
    """Disable a person, ending their password, sign-ins, tokens and links for good."""
    person = _lock_for_change(connection, name, by)
    people.set_disabled(connection, person.id, True)
    people.set_password_hash(connection, person.id, None)
    secrets.delete_all(connection, person.id, *SecretKind)
    return get(connection, name)


def enable(connection: Connection, name: str) -> Person:
    people.set_disabled(connection, get(connection, name).id, False)
    return get(connection, name)


def _lock_for_change(connection: Connection, name: str, by: Person | None) -> Person:
    """Find the person to change, if `by` may.

    `by` must be another administrator, so that one always remains.
    """
    people.lock(connection)
    person = get(connection, name)
    if by and by.id == person.id:
        raise Conflict("You cannot change your own role or disable yourself. Ask another admin.")
    if by and by.id not in {one.id for one in administrators(connection)}:
        raise Conflict("You are no longer an administrator.")
    return person
