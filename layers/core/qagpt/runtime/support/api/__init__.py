"""How requests are built and responses compared. Generated tests get these files joined, as one module."""
