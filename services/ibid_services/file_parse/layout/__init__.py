"""From lines of text and their places on a page, to paragraphs and tables."""
