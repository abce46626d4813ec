"""Users, sessions, API keys and preferences."""
