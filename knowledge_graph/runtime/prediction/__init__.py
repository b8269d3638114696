"""Scoring what is likely to change together."""
