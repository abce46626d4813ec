"""Turns the bytes of a file into paragraphs, headings and table rows."""
