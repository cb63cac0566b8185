"""`qagpt mcp`: tools for a coding agent."""
