"""GitLab: issue events in, notes and merge requests out."""
