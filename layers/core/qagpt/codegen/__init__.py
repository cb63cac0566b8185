"""Examples and suites as plain pytest."""
