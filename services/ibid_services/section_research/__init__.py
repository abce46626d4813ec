"""One section: its evidence, its own research loop, and its text."""
