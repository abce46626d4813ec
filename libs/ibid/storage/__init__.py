"""Durable tables, on SQLite or PostgreSQL."""
