"""Plumbing that knows no feature: files, locks, the journal, the index, settings and errors."""
