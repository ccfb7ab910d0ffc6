"""codemend keeps Python code current."""

__version__ = "0.1.0"
