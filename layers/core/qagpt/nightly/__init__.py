"""Scheduled runs of a project's approved tests: their history, their drift, and who is told."""
