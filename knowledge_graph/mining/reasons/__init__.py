"""The commits that explain a line, read straight from git so that no index is waited for."""
