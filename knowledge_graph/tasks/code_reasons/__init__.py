"""`kg why` for a line, a symbol or a commit."""
