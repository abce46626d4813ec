"""The one pipeline that every depth is a preset of.

A stage changes the dossier and names the next stage. All that is paid for, or that could differ a
second time, happens in `durable.step`s, so after a crash the stages replay to where they were.
"""

from ibid_services.orchestrator.pipeline.stages import advance

__all__ = ["advance"]
