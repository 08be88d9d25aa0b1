"""The commands under `evgrade users` and `evgrade tokens`."""

from dataclasses import asdict
from typing import Annotated

import typer

from evgrade.cli.common import (
    Format,
    Out,
    print_rows,
    text_argument,
    text_option,
    transaction,
    workspace,
)
from evgrade.cli.console import say
from evgrade.domain.accounts import Role

users_app = typer.Typer(help="Manage the people who use the web app and the API.")
tokens_app = typer.Typer(help="Manage the tokens with which programs use the API.")
Name = Annotated[str, text_argument(help="The name that they sign in and decide under.")]
_ROLES = "A viewer reads, a reviewer decides, an editor submits and settles, an admin manages."


@users_app.command()
def add(
    name: Name, role: Annotated[Role, typer.Option(case_sensitive=False, help=_ROLES)] = Role.VIEWER
) -> None:
    """Add a person, and print a one-time link with which they set a password."""
    _print_invitation(name, role)


@users_app.command()
def invite(name: Name) -> None:
    """Print a new one-time link, for a lost link or password. The earlier link stops working."""
    _print_invitation(name, None)


@users_app.command("list")
def list_users(format: Format = None, out: Out = None) -> None:
    """List people."""
    from evgrade.services.accounts import people

    with transaction() as connection:
        rows = list(map(asdict, people.list_people(connection)))
    _print(rows, ("name", "role", "has_password", "disabled", "created_at"), format, out)


@users_app.command("role")
def set_role(
    name: Name, role: Annotated[Role, typer.Argument(case_sensitive=False, help=_ROLES)]
) -> None:
    """Change a person's role, also for their tokens."""
    from evgrade.services.accounts import people

    with transaction() as connection:
        person = people.set_role(connection, name, role)
    say(f"{person.name} now has the role {person.role}.")


@users_app.command()
def disable(name: Name) -> None:
    """End a person's password, sign-ins, tokens and links at once. Their decisions stay."""
    from evgrade.services.accounts import people

    with transaction() as connection:
        person = people.disable(connection, name)
    say(f"{person.name} is disabled.")


@users_app.command()
def enable(name: Name) -> None:
    """Let a disabled person back in. They need a new link or token."""
    from evgrade.services.accounts import people

    with transaction() as connection:
        person = people.enable(connection, name)
    say(f"{person.name} is enabled. `evgrade users invite` prints a link to set a password.")


@tokens_app.command()
def create(
    user: Name,
    purpose: Annotated[str | None, text_option(help="What it is for, to know it later.")] = None,
    days: Annotated[int | None, typer.Option(help="By default it works until revoked.")] = None,
) -> None:
    """Print a new token, which acts as this person. It is never shown again."""
    from evgrade.services.accounts import tokens

    with transaction() as connection:
        token = tokens.create(connection, user, purpose, days)
    print(token)


@tokens_app.command("list")
def list_tokens(
    user: Annotated[str | None, text_argument(help="By default everyone's.")] = None,
    format: Format = None,
    out: Out = None,
) -> None:
    """List the tokens that work."""
    from evgrade.services.accounts import people, tokens

    with transaction() as connection:
        found = tokens.list_tokens(connection, people.get(connection, user) if user else None)
    rows = [asdict(token) | {"user": token.person} for token in found]
    _print(rows, ("id", "user", "purpose", "created_at", "expires_at", "last_used_at"), format, out)


@tokens_app.command()
def revoke(
    token: Annotated[str, text_argument(help="Its id in the list, or the token itself.")],
) -> None:
    """End a token at once."""
    from evgrade.services.accounts import tokens

    with transaction() as connection:
        if token.isdecimal() and len(token) < 19:
            tokens.revoke(connection, int(token))
        else:
            tokens.revoke_by_value(connection, token.strip())
    say("The token is revoked.")


def _print(
    rows: list[dict[str, object]], columns: tuple[str, ...], format: Format, out: Out
) -> None:
    """Print only these columns of the rows."""
    print_rows([{name: row[name] for name in columns} for row in rows], columns, format, out)


def _print_invitation(name: str, new_role: Role | None) -> None:
    """Print a person's new link. With `new_role`, add the person first."""
    from evgrade.services.accounts import links, people
    from evgrade.web.links import invitation_link, site_address

    with workspace() as opened, opened.transaction() as connection:
        person = (
            people.add(connection, name, new_role) if new_role else people.get(connection, name)
        )
        secret = links.invite(connection, name)
        site = site_address(opened.settings, links.site_address(connection))
    days = links.INVITATION_LIFETIME.days
    say(f"{person.name} ({person.role}) sets a password at this link, once, within {days} days:")
    print(invitation_link(site, secret))
