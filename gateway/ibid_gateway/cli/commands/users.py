"""`ibid users`."""

import sys
from typing import Annotated

from typer import Argument, Option, Typer, prompt

from ibid_gateway.cli.commands.options import Server, Yes
from ibid_gateway.cli.interrupts import interruptible
from ibid_gateway.cli.session import connected
from ibid_gateway.cli.terminal import confirm, local_time, results, say, show_table

app = Typer(help="Add and remove users, as the owner.")

Email = Annotated[str, Argument(metavar="EMAIL", help="The user's email address.")]

_NEEDS = ("accounts",)


@app.command("list")
@interruptible
async def list_users(server: Server = None) -> None:
    """List the users, leaving out the owner."""
    from ibid.v1.accounts_pb2 import ListUsersRequest

    async with connected(server, _NEEDS) as client:
        users = client.pages(client.accounts.ListUsers, ListUsersRequest(), "users")
        rows = [(user.email, local_time(user.created), user.id) async for user in users]
    show_table(("Email", "Added", "Id"), rows, "The owner is the only user.")


@app.command()
def add(email: Email, server: Server = None) -> None:
    """Add a user. The password is asked for, or read from standard input.

    With an empty one, the user signs in by Google or by `ibid users link`.
    """
    if sys.stdin.isatty():
        password = prompt(
            "Password", "", hide_input=True, confirmation_prompt=True, show_default=False, err=True
        )
    else:
        password = sys.stdin.readline().rstrip("\r\n")
    _add(email, password, server)


@interruptible
async def _add(email: str, password: str, server: str | None) -> None:
    from ibid.v1.accounts_pb2 import CreateUserRequest

    async with connected(server, _NEEDS) as client:
        user = await client.accounts.CreateUser(CreateUserRequest(email=email, password=password))
    say(f"Added {user.email}{'' if user.has_password else ', with no password'}.")


@app.command()
@interruptible
async def link(
    email: Annotated[str, Argument(metavar="EMAIL", help="By default, the owner.")] = "",
    url: Annotated[
        str, Option("--url", metavar="URL", help="Where the web app is.")
    ] = "http://127.0.0.1:8000",
    server: Server = None,
) -> None:
    """Print a link that signs a user in once, as after a forgotten password."""
    from ibid.v1.accounts_pb2 import CreateSignInLinkRequest

    async with connected(server, _NEEDS) as client:
        made = await client.accounts.CreateSignInLink(CreateSignInLinkRequest(user=email))
    say(f"{url.rstrip('/')}/#sign-in={made.token}", to=results)
    say((f"It works once, until {local_time(made.expires_at)}.", "dim"))


@app.command()
def delete(email: Email, yes: Yes = False, server: Server = None) -> None:
    """Erase a user, with their keys, runs and workspaces."""
    confirm(f"Erase {email} and all their data for good?", yes)
    _delete(email, server)


@interruptible
async def _delete(email: str, server: str | None) -> None:
    from ibid.v1.accounts_pb2 import DeleteUserRequest

    async with connected(server) as client:
        await client.accounts.DeleteUser(DeleteUserRequest(id=email))
        say(f"Erased {email}.")
