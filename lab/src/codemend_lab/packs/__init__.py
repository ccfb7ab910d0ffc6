"""Building the shipped packs from pinned releases."""
