"""Inviting people, their roles, and everyone's tokens."""

from typing import Annotated, Any

from fastapi import Form, Request, Response
from sqlalchemy import Connection

from evgrade.domain.accounts import Role
from evgrade.domain.errors import InputError
from evgrade.services.accounts import links, people, tokens
from evgrade.web.access import Admin, page_router
from evgrade.web.dependencies import Id, Transaction, workspace_of
from evgrade.web.errors import render_refusal
from evgrade.web.links import invitation_link, site_address
from evgrade.web.pages.accounts.login import FormText
from evgrade.web.pages.accounts.shown_once import redirect_with_secret, render_with_secret
from evgrade.web.rendering import redirect

router = page_router(prefix="/admin")
FormRole = Annotated[Role, Form()]
_PEOPLE, _TOKENS = "accounts/people.html", "accounts/tokens.html"


def _people_context(connection: Connection) -> dict[str, Any]:
    return {
        "people": people.list_people(connection),
        "invited": {link.person: link for link in links.open_invitations(connection)},
        "days": links.INVITATION_LIFETIME.days,
    }


def _tokens_context(connection: Connection) -> dict[str, Any]:
    owners = [each for each in people.list_people(connection) if not each.disabled]
    return {"tokens": tokens.list_tokens(connection), "owners": owners}


@router.get("")
def people_page(request: Request, _: Admin, connection: Transaction) -> Response:
    return render_with_secret(request, _PEOPLE, **_people_context(connection))


@router.post("/people")
def add_person(
    request: Request, admin: Admin, connection: Transaction, role: FormRole, name: FormText = ""
) -> Response:
    try:
        added = people.add(connection, name, role)
    except InputError as error:
        return render_refusal(
            request, error, _PEOPLE, typed=name, chosen=role, **_people_context(connection)
        )
    return invite_person(request, admin, connection, added.name)


@router.post("/people/invite")
def invite_person(request: Request, _: Admin, connection: Transaction, name: FormText) -> Response:
    site = site_address(workspace_of(request).settings, str(request.base_url))
    link = invitation_link(site, links.invite(connection, name))
    return redirect_with_secret(request, "/admin", name, link)


@router.post("/people/withdraw")
def withdraw_link(_: Admin, connection: Transaction, name: FormText) -> Response:
    links.withdraw(connection, name)
    return redirect("/admin", f"The link for {name} no longer works.")


@router.post("/people/role")
def set_role(admin: Admin, connection: Transaction, name: FormText, role: FormRole) -> Response:
    changed = people.set_role(connection, name, role, by=admin)
    return redirect("/admin", f"{changed.name} now has the role {changed.role}.")


@router.post("/people/disable")
def disable_person(admin: Admin, connection: Transaction, name: FormText) -> Response:
    disabled = people.disable(connection, name, by=admin)
    return redirect("/admin", f"{disabled.name} is disabled. Their decisions stay.")


@router.post("/people/enable")
def enable_person(
    request: Request, admin: Admin, connection: Transaction, name: FormText
) -> Response:
    return invite_person(request, admin, connection, people.enable(connection, name).name)


@router.get("/tokens")
def tokens_page(request: Request, _: Admin, connection: Transaction) -> Response:
    return render_with_secret(request, _TOKENS, **_tokens_context(connection))


@router.post("/tokens")
def create_token(
    request: Request,
    _: Admin,
    connection: Transaction,
    name: FormText,
    purpose: FormText = "",
    days: FormText = "",
) -> Response:
    try:
        if days and not (days.isdecimal() and len(days) < 9):
            raise InputError("Give the days as a whole number, or leave them out.")
        token = tokens.create(connection, name, purpose, int(days) if days else None)
    except InputError as error:
        return render_refusal(request, error, _TOKENS, **_tokens_context(connection))
    return redirect_with_secret(request, "/admin/tokens", name, token)


@router.post("/tokens/{token_id}/revoke")
def revoke_token(_: Admin, connection: Transaction, token_id: Id) -> Response:
    tokens.revoke(connection, token_id)
    return redirect("/admin/tokens", "The token is revoked.")
