"""Files and notebooks as text, and edits to them."""
