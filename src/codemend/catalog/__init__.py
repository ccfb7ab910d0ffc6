"""Rules, packs, API tables and versions."""
