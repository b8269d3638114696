"""The one ranker, and the hints that it gives a prompt."""
