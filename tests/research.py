"""Driving runs over gRPC, for tests."""

import asyncio
from contextlib import asynccontextmanager

from ibid.rpc.uploads import chunks
from ibid.v1 import library_pb2
from ibid.v1 import research_pb2 as pb
from ibid.v1.run_pb2 import Run
from tests.stack import running
from tests.testbed import TOPIC


class Researcher:
    """Use it inside `as_user()`."""

    def __init__(self, peers):
        self.peers, self.api = peers, peers.orchestrator

    async def submit(self, question=TOPIC, **request):
        defaults = {"question": question, "depth": Run.DEEP, "no_cache": True}
        return await self.api.CreateRun(pb.CreateRunRequest(**defaults | request))

    async def events(self, run, after=0):
        request = pb.WatchRunRequest(id=run.id, after_sequence=after)
        return [event async for event in self.api.WatchRun(request)]

    async def until(self, run, kind, after=0):
        async for event in self.api.WatchRun(pb.WatchRunRequest(id=run.id, after_sequence=after)):
            if event.HasField(kind):
                return event
        raise AssertionError(f"the run ended without a `{kind}` event: {event}")

    async def finish(self, run):
        return (await self.until(run, "finished")).finished

    async def research(self, question=TOPIC, **request):
        return await self.finish(await self.submit(question, **request))

    async def get(self, run):
        return await self.api.GetRun(pb.GetRunRequest(id=run.id))

    async def send(self, run, action, **more):
        return await self.api.SendInput(pb.SendInputRequest(id=run.id, action=action, **more))

    async def upload(self, files, name=""):
        """A named workspace, or else one of attachments."""
        wanted = library_pb2.CreateWorkspaceRequest(name=name, attachments=not name)
        made = await self.peers.library.CreateWorkspace(wanted)
        pieces = [
            library_pb2.AddDocumentsRequest(id=made.id, file_name=first, data=data)
            for file_name, text in files.items()
            for first, data in chunks(file_name, text.encode())
        ]
        async for _ in self.peers.library.AddDocuments(iter(pieces)):
            pass
        return made.id


@asynccontextmanager
async def researching(home, **variables):
    async with running(home, **variables) as host:
        yield Researcher(host.peers)


def of_kind(events, kind):
    return [getattr(event, kind) for event in events if event.HasField(kind)]


def as_shown(events):
    """Each section's sentences, as a client that follows the log ends up with them."""
    shown = {}
    for event in events:
        if event.HasField("section_reset"):
            shown.pop(event.section_reset.section, None)
        elif event.HasField("sentence"):
            shown.setdefault(event.sentence.section, []).append(event.sentence.text)
    return shown


def as_reported(run):
    reported = {}
    for claim in run.report.claims:
        reported.setdefault(claim.section, []).append(claim.text)
    return reported


def length_of(run):
    return sum(len(claim.text.split()) for claim in run.report.claims)


async def eventually(holds):
    """Waits for what no event announces. The test's own timeout ends a wait in vain."""
    while not (result := await holds()):  # noqa: ASYNC110
        await asyncio.sleep(0.05)
    return result
