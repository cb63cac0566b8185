"""Fingerprints, the healer and its pytest plugin."""
