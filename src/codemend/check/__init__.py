"""Finding deprecated uses and planning their fixes."""
