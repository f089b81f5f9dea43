"""What sets two texts apart. Each module finds one kind of difference."""
