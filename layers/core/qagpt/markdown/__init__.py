"""Markdown, for all that reads or writes it: one rule for fences and headings, and one parser."""
