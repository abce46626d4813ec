"""`POST /api/research`: a whole run in one call, in camelCase."""
