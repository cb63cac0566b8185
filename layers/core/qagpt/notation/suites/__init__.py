"""Suite files: read into a plan of cases, with no browser."""
