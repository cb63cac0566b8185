"""GitHub: issue events in, comments and pull requests out."""
