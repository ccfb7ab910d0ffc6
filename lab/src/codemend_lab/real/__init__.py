"""How `check` and `fix` fare on old projects, judged by the warnings and results of their own tests."""
