"""What each step does on a page. Tests import it through by_name.py."""
