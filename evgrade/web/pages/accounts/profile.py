"""A person's own password and tokens."""

from typing import Any

from fastapi import Request, Response
from sqlalchemy import Connection

from evgrade.domain.accounts import Person, TooManyAttempts
from evgrade.domain.errors import InputError
from evgrade.services.accounts import login, tokens
from evgrade.web.access import Viewer, address_of, page_router
from evgrade.web.dependencies import CurrentWorkspace, Id, Transaction
from evgrade.web.errors import render_refusal
from evgrade.web.pages.accounts.login import FormText, check_passwords_match, redirect_signed_in
from evgrade.web.pages.accounts.shown_once import redirect_with_secret, render_with_secret
from evgrade.web.rendering import redirect

router = page_router(prefix="/account")
_PAGE = "accounts/account.html"


def _page_context(connection: Connection, person: Person) -> dict[str, Any]:
    return {"tokens": tokens.list_tokens(connection, person)}


@router.get("")
def account(request: Request, person: Viewer, connection: Transaction) -> Response:
    """Show the signed-in person's password form and tokens."""
    return render_with_secret(request, _PAGE, **_page_context(connection, person))


@router.post("/password")
def change_password(
    request: Request,
    person: Viewer,
    workspace: CurrentWorkspace,
    current: FormText = "",
    password: FormText = "",
    again: FormText = "",
) -> Response:
    try:
        check_passwords_match(password, again)
        address = address_of(request)
        secret = login.change_password(workspace, person, current, password, address)
    except (InputError, TooManyAttempts) as error:
        wrong = isinstance(error, login.WrongPassword)
        said = InputError("That is not your current password.") if wrong else error
        with workspace.transaction() as connection:
            return render_refusal(request, said, _PAGE, **_page_context(connection, person))
    return redirect_signed_in(
        request, secret, "/account", "Changed. Your other browsers are signed out."
    )


@router.post("/tokens")
def create_own_token(
    request: Request, person: Viewer, connection: Transaction, purpose: FormText = ""
) -> Response:
    token = tokens.create(connection, person.name, purpose)
    return redirect_with_secret(request, "/account", person.name, token)


@router.post("/tokens/{token_id}/revoke")
def revoke_own_token(person: Viewer, connection: Transaction, token_id: Id) -> Response:
    tokens.revoke(connection, token_id, person)
    return redirect("/account", "The token is revoked.")
