"""`ibid keys`."""

from typing import Annotated

from typer import Argument, Option, Typer

from ibid_gateway.cli.commands.options import Server
from ibid_gateway.cli.interrupts import interruptible
from ibid_gateway.cli.session import connected
from ibid_gateway.cli.terminal import local_time, results, say, show_table

app = Typer(help="Make and revoke API keys.")

User = Annotated[str, Option(metavar="EMAIL", help="As the owner: act for this user.")]

_NEEDS = ("accounts",)


@app.command("list")
@interruptible
async def list_keys(user: User = "", server: Server = None) -> None:
    """List API keys, without their secrets."""
    from ibid.v1.accounts_pb2 import ListApiKeysRequest

    async with connected(server, _NEEDS) as client:
        keys = (await client.accounts.ListApiKeys(ListApiKeysRequest(user=user))).keys
    rows = [(key.id, key.name, key.hint, local_time(key.created)) for key in keys]
    show_table(("Id", "Name", "Ends in", "Made"), rows, "There are no keys.")


@app.command()
@interruptible
async def create(
    name: Annotated[str, Argument(metavar="NAME", help="What the key is for.")],
    user: User = "",
    server: Server = None,
) -> None:
    """Make an API key, and print it."""
    from ibid.v1.accounts_pb2 import CreateApiKeyRequest

    async with connected(server, _NEEDS) as client:
        key = await client.accounts.CreateApiKey(CreateApiKeyRequest(name=name, user=user))
    say(key.secret, to=results)
    say((f"It is shown only this once. `ibid keys revoke {key.id}` ends it.", "dim"))


@app.command()
@interruptible
async def revoke(
    key_id: Annotated[str, Argument(metavar="ID", help="As `ibid keys list` shows it.")],
    server: Server = None,
) -> None:
    """Make an API key stop working."""
    from ibid.v1.accounts_pb2 import DeleteApiKeyRequest

    async with connected(server, _NEEDS) as client:
        await client.accounts.DeleteApiKey(DeleteApiKeyRequest(id=key_id))
    say(f"Revoked {key_id}.")
