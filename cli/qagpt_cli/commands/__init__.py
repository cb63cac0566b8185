"""The commands. Each imports its heavy dependencies only when it runs."""
