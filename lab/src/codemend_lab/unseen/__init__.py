"""How much `learn` alone finds in libraries that have no pack, judged by their own tests."""
