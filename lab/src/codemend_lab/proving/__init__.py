"""Running old and new code against real releases."""
