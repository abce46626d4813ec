"""The Alembic environment that every service's revisions run in."""

from alembic import context

context.configure(**context.config.attributes)
context.run_migrations()
