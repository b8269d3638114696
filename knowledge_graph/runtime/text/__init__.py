"""Text within a budget, and without its secrets."""
