"""The model-labelled set of release notes, warning messages and docstring notices."""

from codemend_lab.dataset.items import Change, Item, load

__all__ = ["Change", "Item", "load"]
