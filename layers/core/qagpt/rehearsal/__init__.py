"""Walking through the application before a browser test is written. Only `playing` needs a browser."""
