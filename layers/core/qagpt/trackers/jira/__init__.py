"""Jira Cloud, Server and Automation: issue events in, comments out."""
