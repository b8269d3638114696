"""What a note is, and how it is read and spelled: Markdown with front matter."""
