"""Sentences, passages and words. Offsets count code points."""
