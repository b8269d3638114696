"""Every rule and note, indexed and listed."""
