"""Shell commands: their words, the files that they touch, and the errors that they print."""
