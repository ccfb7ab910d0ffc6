"""How much of what the pinned releases warn about has a rule in the shipped packs."""
