"""What `ibid models` and `ibid doctor` ask, and how they show the answers."""

import asyncio
from collections.abc import Awaitable, Callable

from ibid.errors import IbidError
from ibid.rpc.context import OWNER, Caller, calling_as
from ibid.rpc.peers import Peers
from ibid.v1.file_parse_pb2 import ProbeProgramsRequest
from ibid.v1.model_gateway_pb2 import GetRoutingRequest, ProbeModelsRequest
from ibid.v1.probe_pb2 import Probe, Probes
from ibid.v1.retrieval_pb2 import ProbeSearchRequest
from ibid_gateway.cli.exits import ExitCode
from ibid_gateway.cli.terminal import counted, messages, one_line, results, say, show_table, warn

_NO_PROVIDER = (
    "No model provider is set up, so reports are digests of quoted sentences. "
    "One key is enough, such as NVIDIA_API_KEY or OPENROUTER_API_KEY."
)
_PROBE_SECONDS = 180


async def show_models(peers: Peers, offered: bool) -> ExitCode:
    with calling_as(Caller(OWNER)):
        routing = await peers.model_gateway.GetRouting(GetRoutingRequest(list_offered=offered))
    if offered:
        models = [[f"{p.name}/{model}"] for p in routing.providers for model in p.offered]
        show_table(["Model"], models, "No model was listed." if routing.providers else _NO_PROVIDER)
    else:
        chains = [(chain.role, " → ".join(chain.models)) for chain in routing.chains]
        show_table(("Role", "Models, in order"), chains, _NO_PROVIDER)
    troubled = [provider for provider in routing.providers if provider.problem]
    for provider in troubled:
        warn(f"{provider.name}: {provider.problem}")
    return ExitCode.INCOMPLETE if troubled and offered else ExitCode.OK


async def diagnose(peers: Peers) -> ExitCode:
    with calling_as(Caller(OWNER)):
        calls: dict[str, Awaitable[Probes]] = {
            "Programs": peers.file_parse.ProbePrograms(
                ProbeProgramsRequest(), timeout=_PROBE_SECONDS
            ),
            "Local models": _local_models(),
            "Search": peers.retrieval.ProbeSearch(
                ProbeSearchRequest(live=True), timeout=_PROBE_SECONDS
            ),
            "Models": peers.model_gateway.ProbeModels(ProbeModelsRequest(), timeout=_PROBE_SECONDS),
        }
        groups = {title: asyncio.create_task(_probes(call)) for title, call in calls.items()}
    problems = 0
    for title, group in groups.items():
        with messages.status(f"Trying {title.lower()}", spinner_style="cyan"):
            probes = await group
        say((title, "bold"), to=results)
        for probe in probes:
            mark = ("  ✗ ", "red") if probe.problem else ("  ✓ ", "green")
            detail = (
                f"  {one_line(probe.problem or probe.detail)}",
                "" if probe.problem else "dim",
            )
            say(mark, one_line(probe.name), detail, to=results)
        if title == "Models" and not probes:
            say((f"  {_NO_PROVIDER}", "dim"), to=results)
        problems += sum(bool(probe.problem) for probe in probes)
    say(f"\n{counted(problems, 'thing')} to fix." if problems else "\nAll is well.", to=results)
    return ExitCode.FAILED if problems else ExitCode.OK


async def _probes(call: Awaitable[Probes]) -> list[Probe]:
    try:
        return list((await call).probes)
    except IbidError as error:
        return [Probe(name="The service", problem=str(error))]


async def _local_models() -> Probes:
    from ibid import local_models

    sentence = "The bridge opened in 1932."
    trials: dict[str, Callable[[], Awaitable[object]]] = {
        "reranker": lambda: local_models.relevance(sentence, [sentence]),
        "entailment": lambda: local_models.entailment([(sentence, sentence)]),
        "embedder": lambda: local_models.embed([sentence]),
    }
    found = Probes()
    for name, trial in trials.items():
        probe = found.probes.add(name=name, detail=local_models.MODELS[name].repository)
        try:
            await trial()
        except IbidError as error:
            probe.problem = str(error)
    return found
