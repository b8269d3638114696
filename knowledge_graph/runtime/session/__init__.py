"""What a session starts with and leaves behind, and what its prompts signal."""
