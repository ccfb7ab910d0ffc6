"""Python that stands in for Cython, or for syntax newer than the running interpreter.

The text is taken one logical line at a time. A line is kept, translated, or replaced by a call of `__unread__()`,
so that no reader takes the rest for the whole. Line numbers stay as they were.
"""

import ast
import re
from collections.abc import Iterator

UNREAD = "__unread__()"

_TOKEN = re.compile(
    r"""(?s)\"\"\"(?:\\.|[^\\])*?\"\"\"|'''(?:\\.|[^\\])*?'''|"(?:\\.|[^\\"\n])*"|'(?:\\.|[^\\'\n])*'"""
    r"""|#[^\n]*|\\\n|\w+|[ \t]+|."""
)
_DEPTH = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}
_CONTEXT = {
    "elif": "if 0: 0\n{}",
    "else": "if 0: 0\n{}",
    "except": "try: 0\n{}",
    "finally": "try: 0\n{}",
    "try": "{}\nfinally: 0",
    "@": "{}\ndef f(): 0",
}


def outline(text: str) -> str:
    """Return the nearest Python to a text. It can still fail to parse, if its indentation or brackets are broken."""
    lines = []
    for tokens in _logical_lines(text):
        whole = "".join(tokens).rstrip(" \t")
        code = whole.strip()
        if code and not _parses(code):
            translated = _translate(code)
            code = translated if _parses(translated) else _placeholder(translated)
        indent = whole[: len(whole) - len(whole.lstrip(" \t"))]
        lines.append(indent + code + "\n" * (whole.count("\n") - code.count("\n")))
    return "\n".join(lines)


def _logical_lines(text: str) -> Iterator[list[str]]:
    """Yield the tokens of each, without comments."""
    tokens: list[str] = []
    depth = 0
    for token in _TOKEN.findall(text):
        depth += _DEPTH.get(token, 0)
        if token == "\n" and depth <= 0:
            yield tokens
            tokens = []
        elif token[0] != "#":
            tokens.append(token)
    yield tokens


def _first_word(code: str) -> str:
    return next(_TOKEN.finditer(code))[0]


def _parses(code: str) -> bool:
    word = _first_word(code)
    if word in ("match", "case") and code.endswith(":"):
        return True
    try:
        ast.parse(_CONTEXT.get(word, "{}").format(code + " pass" * code.endswith(":")))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


def _placeholder(code: str) -> str:
    word = _first_word(code)
    if word == "@":
        return f"@{UNREAD}"
    if not code.endswith(":"):
        return UNREAD
    if word in ("def", "class", "async"):
        return f"def _{UNREAD}:"
    # No reader takes the names that a loop binds for members.
    return f"{word if word in ('if', 'elif', 'except') else 'while'} {UNREAD}:"


def _translate(code: str) -> str:
    if match := re.match(r"(?:(class|def|async def)|type) +(\w+)(?=\[| *=)", code):
        rest = code[match.end() :]
        rest = _split_bracket(rest)[1] if rest.startswith("[") else rest
        return f"{match[1] or ''} {match[2]}{rest}".lstrip()
    if match := re.match(r"cdef +(?:public +)?(class .*)", code, re.DOTALL):
        return match[1]
    if match := re.fullmatch(r"cdef +(?:readonly|public) .*?(\w+(?:, *\w+)*)", code):
        return f"{match[1].replace(',', ' =')} = {UNREAD}"
    if (match := re.match(r"(?:cp?)?def [^(]*?(\w+) *(?=\()", code)) and (code[0] == "d" or code.endswith(":")):
        parameters, rest = _split_bracket(code[match.end() :])
        tail = rest if rest.lstrip().startswith(("->", ":")) else ":"
        return f"def {match[1]}({', '.join(map(_untyped, filter(str.strip, parameters)))}){tail}"
    return re.sub(r"\bcimport\b", "import", code)


def _split_bracket(text: str) -> tuple[list[str], str]:
    """Return the comma-separated items in the bracket that starts a text, and what follows the bracket."""
    items, depth = [""], 0
    for token in _TOKEN.finditer(text):
        depth += _DEPTH.get(token[0], 0)
        if not depth:
            return items, text[token.end() :]
        if depth == 1 and token[0] == ",":
            items.append("")
        elif token.start():
            items[-1] += token[0]
    return items, ""


def _untyped(parameter: str) -> str:
    """Drop the C type of a parameter."""
    parameter = parameter.strip()
    if re.match(r"\*|/|\w+ *:", parameter):
        return parameter
    declared, equals, default = re.sub(r"\[.*?\](?=\s*\w)| (?:not|or) None", " ", parameter).partition("=")
    return "".join(re.findall(r"\w+", declared)[-1:]) + equals + default
