"""How many runs may go at once, and how long they are kept."""

from pydantic import BaseModel, Field


class RunSettings(BaseModel):
    concurrent_runs: int = Field(
        32, ge=1, description="Runs that one orchestrator works on at once. Others queue."
    )
    queue_limit: int = Field(
        1000, ge=1, description="Unfinished runs past which new ones are refused."
    )
    runs_per_hour: int = Field(30, ge=1, description="New runs for each user but the owner.")
    review_seconds: float = Field(
        1800, gt=0, description="How long a review waits before the run goes on by itself."
    )
    retention_days: float | None = Field(
        None, gt=0, description="Erase runs this long after they end. Unset keeps them."
    )
    ephemeral_seconds: float = Field(
        60, ge=0, description="How long an ephemeral run's result can be fetched after it ends."
    )
    semantic_cache: bool = Field(
        False, description="Also reuse the answer to a question that is worded differently."
    )
    requests_per_address: int = Field(
        20, ge=1, description="Sign-ins, and new runs, that one address may make in a minute."
    )
