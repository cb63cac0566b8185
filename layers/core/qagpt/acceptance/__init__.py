"""The suite that a repository keeps: where its parts are, what it remembers, and how a ticket joins it."""
