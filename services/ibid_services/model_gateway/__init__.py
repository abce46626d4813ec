"""Every call to a model provider: routing, racing, retries, pacing and the ledger."""
