"""Which builtin types pass a test of type."""

import re

BUILTINS = ("bool", "int", "float", "str", "bytes", "list", "tuple", "set", "dict")

_NUMBERS = {"bool", "int", "float"}
_ABSTRACT = {
    "int": {"bool", "int"},
    "integral": {"bool", "int"},
    "integer": {"int"},
    "real": _NUMBERS,
    "number": _NUMBERS,
    "scalar": {*_NUMBERS, "str", "bytes", "NoneType"},
    "sequence": {"str", "bytes", "list", "tuple"},
    "iterable": {"str", "bytes", "list", "tuple", "set", "dict"},
    "listlike": {"list", "tuple", "set", "dict"},
    "mapping": {"dict"},
    "dictlike": {"dict"},
    "callable": set(),
}


def predicate(name: str) -> str | None:
    """Return the type that a function's name says it tests for, as `is_list_like` and `isscalar` do."""
    word = re.sub("^is", "", name.replace("_", "").lower())
    tests = name.lstrip("_").startswith("is") or word in ("iterable", "callable")
    return f"?.{word}" if tests and (word in _ABSTRACT or word in BUILTINS) else None


def is_namesake(value: str, cls: str) -> bool:
    """Whether a sentinel is named after a class, as `no_default` is after `NoDefault`, and so is its instance."""
    return _word(cls).replace("_", "").removesuffix("type") == _word(value).replace("_", "")


def is_abstract(path: str) -> bool:
    return path.startswith(("?.", "collections.", "numbers.", "typing.")) and _word(path) in {*_ABSTRACT, *BUILTINS}


def admits(path: str, builtin: str) -> bool:
    """Whether a value of that builtin type is an instance of the type at `path`."""
    if not is_abstract(path) and not path.startswith("builtins."):
        return False
    return builtin in _ABSTRACT.get(_word(path), {_word(path)}) or path == "builtins.object"


def _word(path: str) -> str:
    return path.rpartition(".")[2].lower()
