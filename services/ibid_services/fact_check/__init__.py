"""Says whether a passage supports a sentence. `cascade` is the place to start reading."""
