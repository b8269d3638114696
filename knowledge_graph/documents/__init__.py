"""Markdown as blocks and front matter, and the store that makes any text searchable."""
