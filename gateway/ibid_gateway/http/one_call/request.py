"""A one-call request, as a run."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from ibid.errors import InvalidInput
from ibid.v1.plan_pb2 import Turn
from ibid.v1.research_pb2 import CreateRunRequest
from ibid.v1.run_pb2 import Run
from ibid_gateway.http.attended import MOST_TURNS, File
from ibid_gateway.http.bodies import from_base64, is_data_url

AgentName = Literal[
    "query-intelligence-agent",
    "web-search-agent",
    "analysis-agent",
    "coding-agent",
    "summary-agent",
    "fact-check-agent",
    "report-agent",
]

_RUN_AGENTS = {
    "query-intelligence-agent": "planning",
    "analysis-agent": "analysis",
    "coding-agent": "coding",
    "summary-agent": "summary",
    "fact-check-agent": "fact_check",
    "report-agent": "conclusion",
}


class ResearchFile(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)

    file_name: str = Field(min_length=1)
    file_type: str = Field("text/plain", description="Its media type.")
    content: str = Field(
        description="Its text, or a base64 data URL. Bare base64 too, unless the type is `text/*`."
    )

    def as_file(self) -> File:
        if is_data_url(self.content):
            if (data := from_base64(self.content)) is None:
                raise InvalidInput(f"{self.file_name!r:.80} is not in base64.", "Encode its bytes.")
            return self.file_name, data
        decoded = None if self.file_type.startswith("text/") else from_base64(self.content)
        # The mark says that this is UTF-8, whatever the text itself declares.
        return self.file_name, decoded or self.content.encode("utf-8-sig")


class ResearchTurn(BaseModel):
    role: Literal["user", "assistant"]
    content: str


class ResearchRequest(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, extra="forbid")

    query: str = Field(min_length=1, description="The question.")
    mode: Literal["corpus", "deep", "pro"] | None = Field(
        None, description="`corpus` stays off the web. `deep` is the default."
    )
    workflow_mode: Literal["chat", "planning", "research"] | None = Field(
        None,
        description="`chat` answers directly. `planning` returns the plan or clarifying questions "
        "in `overview`, and researches nothing. Unset, triage decides.",
    )
    model: str | None = Field(None, description="`provider/id`, in place of the routing table.")
    stream: bool = Field(True, description="Whether to answer with server-sent events.")
    files: list[ResearchFile] | None = Field(None, description="Up to 200, for this question.")
    conversation_history: list[ResearchTurn] | None = Field(None, description="Oldest first.")
    conversation_id: str | None = Field(
        None,
        max_length=90,
        description="Without `conversationHistory`, follows up this conversation's last report.",
    )
    user_id: str | None = Field(
        None,
        max_length=90,
        description="A label under the caller's account, never an identity. The run's `label` is "
        "`userId`, or `userId/conversationId`.",
    )
    disabled_agents: list[AgentName] | None = Field(None, description="Agents to leave out.")

    @property
    def label(self) -> str:
        user = (self.user_id or "").replace("%", "%25").replace("/", "%2F")
        return f"{user}/{self.conversation_id}" if self.conversation_id else user

    @property
    def depth(self) -> "Run.Depth.ValueType":
        if self.workflow_mode == "chat":
            return Run.QUICK
        if self.mode == "pro":
            return Run.PRO
        return Run.DEEP if self.workflow_mode else Run.AUTO

    def as_run(self) -> CreateRunRequest:
        disabled, turns = self.disabled_agents or [], self.conversation_history or []
        return CreateRunRequest(
            question=self.query,
            depth=self.depth,
            no_web=self.mode == "corpus" or "web-search-agent" in disabled,
            plan_only=self.workflow_mode == "planning",
            model=self.model or "",
            history=[Turn(role=turn.role, content=turn.content) for turn in turns[-MOST_TURNS:]],
            disabled_agents=[ours for name, ours in _RUN_AGENTS.items() if name in disabled],
            label=self.label,
        )
