"""What names and expressions refer to."""
