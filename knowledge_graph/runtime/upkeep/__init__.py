"""Deciding that a refresh or a sync is due, and starting it."""
