"""Training and measuring the parser of deprecation notes."""
