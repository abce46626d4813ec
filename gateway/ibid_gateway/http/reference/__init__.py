"""The OpenAPI description, derived from the protos, and the page that shows it."""
