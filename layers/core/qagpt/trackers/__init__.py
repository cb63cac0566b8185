"""Trackers: tickets in, pull requests and comments out."""
