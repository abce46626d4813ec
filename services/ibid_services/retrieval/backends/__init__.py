"""The search back ends, and which of them an installation uses."""

from importlib.metadata import entry_points

import httpx

from ibid.errors import BadSetting
from ibid.settings import Settings
from ibid_services.retrieval.backends.arxiv import Arxiv
from ibid_services.retrieval.backends.base import Backend
from ibid_services.retrieval.backends.brave import Brave
from ibid_services.retrieval.backends.ddgs import Ddgs
from ibid_services.retrieval.backends.openalex import OpenAlex
from ibid_services.retrieval.backends.searxng import Searxng
from ibid_services.retrieval.backends.serper import Serper
from ibid_services.retrieval.backends.tavily import Tavily
from ibid_services.retrieval.backends.wikipedia import Wikipedia

_PLUG_INS = "ibid.search_backends"
_BUILT_IN: dict[str, type[Backend]] = {
    backend.name: backend
    for backend in (Tavily, Serper, Brave, Searxng, Ddgs, Wikipedia, Arxiv, OpenAlex)
}


def chosen_backends(settings: Settings, http: httpx.AsyncClient) -> list[Backend]:
    """In the order that they are tried. A plug-in is used only when it is named."""
    backends = [
        _named(name)(settings, http) for name in dict.fromkeys(settings.search or _BUILT_IN)
    ]
    for backend in backends:
        if settings.search and not backend.is_configured():
            raise BadSetting(
                f"IBID_SEARCH names {backend.name}, but {backend.needs} is not set.",
                f"Set it, or take {backend.name} out of IBID_SEARCH.",
            )
    return [backend for backend in backends if backend.is_configured()]


def _named(name: str) -> type[Backend]:
    if name in _BUILT_IN:
        return _BUILT_IN[name]
    plug_ins = entry_points(group=_PLUG_INS)
    if name not in plug_ins.names:
        raise BadSetting(
            f"IBID_SEARCH names {name}, which is not a search back end.",
            f"Choose from {', '.join([*_BUILT_IN, *sorted(plug_ins.names)])}.",
        )
    plug_in: type[Backend] = plug_ins[name].load()
    return plug_in
