"""The orchestrator's tables. Each function here is part of one transaction."""
