"""The HTTP methods that change nothing. A request by any other counts as a write."""

SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
