"""What a rule and a node are, and how they are read and spelled."""
