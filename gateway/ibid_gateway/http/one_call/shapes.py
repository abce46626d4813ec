"""What the one-call API answers with."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel


class _Shape(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel, validate_by_name=True, serialize_by_alias=True
    )


class ResearchSource(_Shape):
    id: str = Field(description="The number that citation marks use.")
    title: str
    snippet: str = Field(description="The first words quoted from it, if any were.")
    url: str = Field(description="Empty for a file.")
    domain: str


class AgentResult(_Shape):
    agent: str = Field(description="`plan`, or the id of a section.")
    output: str
    model_used: str = Field(serialization_alias="model_used")
    provider: str
    duration_ms: int
    is_fallback: bool
    error: str | None = None


class AgentTrace(_Shape):
    agent: str = Field(description="A name that `disabledAgents` takes.")
    status: Literal["pending", "running", "done", "failed", "skipped"]
    model: str = ""
    provider: str = ""
    duration_ms: int = 0
    is_fallback: bool = False


class ResearchMetadata(_Shape):
    model: str = Field(description="The model that wrote most. Empty if none was called.")
    provider: str
    search_provider: str = Field(description="The back ends that found something.")
    intent: str
    tokens_used: int
    duration_ms: int
    is_fallback: bool = Field(
        description="Whether a second choice of model, or none, wrote a part."
    )
    agent_trace: list[AgentTrace]


class ResearchResult(_Shape):
    """Every text is Markdown, with citation marks and verdict marks."""

    overview: str = Field(description="Any notices, then the summary, answer or plan.")
    key_insights: list[str]
    details: str = Field(description="The sections, and what the report lacks.")
    comparison: str = Field(description="The report's tables.")
    expert_insights: list[str] = Field(description="Quotations from the sources.")
    conclusion: str
    code: str | None = None
    fact_check: str | None = Field(None, description="The tally of verdicts.")
    sources: list[ResearchSource]
    references: list[ResearchSource] = Field(description="The sources that are cited.")
    agent_results: list[AgentResult]
    metadata: ResearchMetadata


class ResearchReply(_Shape):
    success: bool
    data: ResearchResult | None = None
    error: str | None = Field(None, description="The cause and the remedy.")
