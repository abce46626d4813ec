"""`ibid serve`."""

from asyncio import CancelledError
from contextlib import suppress
from typing import Annotated

from typer import Option

from ibid.errors import InvalidInput
from ibid.services import SERVICES
from ibid_gateway.cli.interrupts import interruptible

_PARTS = [*SERVICES, "gateway"]


@interruptible
async def serve(
    host: Annotated[str, Option(metavar="ADDRESS", help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[
        int, Option(metavar="N", min=0, max=65535, help="For HTTP and the web app.")
    ] = 8000,
    grpc_port: Annotated[int, Option(metavar="N", min=0, max=65535, help="For gRPC.")] = 50051,
    only: Annotated[
        str | None,
        Option(
            metavar="NAME,...",
            help=f"Run only these of: {', '.join(_PARTS)}. IBID_PEERS__NAME finds the rest.",
        ),
    ] = None,
) -> None:
    """Serve the web app, the HTTP API and gRPC. Prints the owner's sign-in link."""
    parts = _PARTS if only is None else [name.strip().replace("-", "_") for name in only.split(",")]
    for name in set(parts) - set(_PARTS):
        raise InvalidInput(f"--only knows no “{name}”.", f"Choose among {', '.join(_PARTS)}.")

    from ibid.settings import load_settings
    from ibid_gateway.cli import serving

    with suppress(CancelledError):  # a signal is how a server is meant to end
        await serving.serve(load_settings(), parts, host, port, grpc_port)
