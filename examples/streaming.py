"""Print each sentence as it passes the checker: python examples/streaming.py QUESTION"""

import asyncio
import sys

from ibid import AsyncClient


async def main(question: str) -> None:
    # Leaving `running` by an exception, Ctrl-C included, cancels the run.
    async with AsyncClient() as client, client.running(question, depth="deep") as run:
        async for event in client.events(run.id):
            if event.HasField("sentence"):
                claim = event.sentence
                sources = [citation.source for citation in claim.citations]
                print(claim.Verdict.Name(claim.verdict), claim.text, sources)
            elif event.HasField("finished"):
                print(run.State.Name(event.finished.state))


asyncio.run(main(sys.argv[1]))
