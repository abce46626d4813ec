"""Command line."""

import argparse
import socket
from pathlib import Path

from aiohttp import web

from .app import create_app
from .corpus import Corpus
from .models import DEFAULT_MODELS
from .world import Settings, World


def main() -> None:
    parser = argparse.ArgumentParser(description="Run the testbed on 127.0.0.1.")
    parser.add_argument("--port", type=int, default=8900, help="0 takes any free one")
    parser.add_argument("--speed", type=float, default=1.0, help="divide every latency by this")
    parser.add_argument("--seed", type=int, default=0, help="seeds faults and page latencies")
    parser.add_argument(
        "--corpus",
        type=Path,
        nargs="+",
        action="extend",
        default=[],
        metavar="FILE",
        help="articles in place of the bundled ones: JSON lines of {id, title, text}, or gzip",
    )
    parser.add_argument("--models", nargs="+", metavar="ID", help="the ids that /models lists")
    args = parser.parse_args()
    try:
        settings = Settings(args.speed, args.seed, models=args.models or DEFAULT_MODELS)
        corpus = Corpus.load(args.corpus) if args.corpus else Corpus.bundled()
        listener = socket.create_server(("127.0.0.1", args.port))
    except (OSError, ValueError) as error:
        parser.error(str(error))
    port = listener.getsockname()[1]
    banner = f"testbed: {len(corpus.articles)} articles on http://127.0.0.1:{port}"
    web.run_app(
        create_app(World(corpus, settings)),
        sock=listener,
        backlog=1024,
        access_log=None,
        handler_cancellation=True,  # a client that hangs up cancels its call
        shutdown_timeout=0.2,
        print=lambda _: print(banner, flush=True),
    )


if __name__ == "__main__":
    main()
