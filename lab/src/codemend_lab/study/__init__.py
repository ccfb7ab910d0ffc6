"""The systems of "Neural Transition-based Parsing of Library Deprecations", and their evaluation beside ours."""
