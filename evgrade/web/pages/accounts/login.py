"""Signing in and out, and the one-time links."""

from typing import Annotated

from fastapi import Form, Request, Response

from evgrade.domain.accounts import TooManyAttempts
from evgrade.domain.errors import InputError, NotFound
from evgrade.services.accounts import links, login, passwords, people
from evgrade.services.workspace import Workspace
from evgrade.web.access import PUBLIC, address_of, page_router
from evgrade.web.dependencies import CurrentWorkspace, Transaction
from evgrade.web.errors import render_refusal
from evgrade.web.rendering import redirect, render, templates
from evgrade.web.safety import cookies

router = page_router(dependencies=[PUBLIC])
templates.globals["shortest_password"] = passwords.SHORTEST
FormText = Annotated[str, Form()]


def check_passwords_match(password: str, again: str) -> None:
    if password != again:
        raise InputError("The two passwords differ. Type them again.")


def redirect_signed_in(
    request: Request, secret: str, path: str = "/", flash: str | None = None
) -> Response:
    """Redirect to `path`, setting the sign-in cookie."""
    response = redirect(path, flash)
    cookies.set_sign_in(request, response, secret)
    return response


@router.get("/sign-in")
def sign_in_form(request: Request, connection: Transaction, next: str = "/") -> Response:
    if request.state.person:
        return redirect(next)
    nobody = not people.list_people(connection)
    return render(request, "accounts/sign_in.html", next=next, name="", nobody=nobody)


@router.post("/sign-in")
def sign_in(
    request: Request,
    workspace: CurrentWorkspace,
    name: FormText = "",
    password: FormText = "",
    next: FormText = "/",
) -> Response:
    try:
        secret = login.sign_in(workspace, name, password, address_of(request))
    except (InputError, TooManyAttempts) as error:
        return render_refusal(
            request, error, "accounts/sign_in.html", next=next, name=name, nobody=False
        )
    return redirect_signed_in(request, secret, next)


@router.post("/sign-out")
def sign_out(request: Request, connection: Transaction) -> Response:
    login.sign_out(connection, cookies.sign_in_secret(request) or "")
    response = redirect("/sign-in", "You are signed out.")
    cookies.set_sign_in(request, response, None)
    return response


@router.get("/invitation/{secret}")
def invitation_form(request: Request, connection: Transaction, secret: str) -> Response:
    """Show the password form without using the link up, as mail programs open links."""
    return render(request, "accounts/invitation.html", invited=links.invited(connection, secret))


@router.post("/invitation/{secret}")
def accept_invitation(
    request: Request,
    workspace: CurrentWorkspace,
    secret: str,
    name: FormText = "",
    password: FormText = "",
    again: FormText = "",
) -> Response:
    try:
        with workspace.transaction() as connection:
            invited = links.invited(connection, secret)
            check_passwords_match(password, again)
            signed_in = links.accept(connection, secret, password)
    except NotFound as dead:
        return _sign_in_instead(request, workspace, name, password, dead)
    except InputError as error:
        return render_refusal(request, error, "accounts/invitation.html", invited=invited)
    return redirect_signed_in(
        request, signed_in, flash=f"Your password is set. You sign in as {invited.name}."
    )


@router.get("/setup/{secret}")
def setup_form(request: Request, connection: Transaction, secret: str) -> Response:
    links.check_setup(connection, secret)
    return render(request, "accounts/setup.html", name="")


@router.post("/setup/{secret}")
def set_up(
    request: Request,
    workspace: CurrentWorkspace,
    secret: str,
    name: FormText = "",
    password: FormText = "",
    again: FormText = "",
) -> Response:
    """Create the first administrator from the set-up form, and sign them in."""
    try:
        with workspace.transaction() as connection:
            links.check_setup(connection, secret)
            check_passwords_match(password, again)
            signed_in = links.set_up(connection, secret, name, password)
    except NotFound as dead:
        return _sign_in_instead(request, workspace, name, password, dead)
    except InputError as error:
        return render_refusal(request, error, "accounts/setup.html", name=name)
    return redirect_signed_in(
        request, signed_in, flash="Welcome. Invite your colleagues under Administration."
    )


def _sign_in_instead(
    request: Request, workspace: Workspace, name: str, password: str, dead: NotFound
) -> Response:
    """Answer a used link's form as a sign-in, since a browser drops the reply to a first press."""
    if not name:
        raise dead
    try:
        return redirect_signed_in(
            request, login.sign_in(workspace, name, password, address_of(request))
        )
    except login.WrongPassword:
        raise dead from None
