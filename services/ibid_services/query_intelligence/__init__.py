"""Triage, the plan, and the critique of gaps."""
