"""IPython's syntax in a notebook cell, masked so that the cell parses as Python and no offset moves."""

import re

from codemend.source.syntax import compiles

_CELL_MAGIC = re.compile(r"\s*%%([^\s]*)[^\r\n]*(?:\r\n?|\n|\Z)")
_RUNS_PYTHON = frozenset(["time", "timeit", "capture", "prun", "debug", "memit", "snakeviz", "pyinstrument"])
_MAYBE_MAGIC = re.compile(r"(?:^|[\r=])[ \t]*[%!?/,;]|\?[ \t]*\r?$", re.MULTILINE)
_REST = r"(?:[^\r\n\\]|\\(?:\r\n|[\s\S])?)*"
_TARGET = r"""(?:[\w.,()\[\] \t*]|'[^'\r\n]*'|"[^"\r\n]*")++"""
_MAGIC = re.compile(
    rf"[ \t]*+(?:(?P<target>{_TARGET}=[ \t]*)(?=!(?!=)|%\w)|(?=[%!?/,;]|[\w.*\[\]]+\?\??[ \t]*(?:[\r\n]|\Z)))"
    rf"(?P<magic>{_REST})"
)
_TIMED = re.compile(r"%(time|timeit|prun|memit)(?:[ \t]+-(?:[nrpls][ \t]*\w+|[oqtc]+))*[ \t]+(?=[^\s-])")
# IPython runs a cell of one line as a magic even without the percent sign.
_AUTOMAGIC = re.compile(
    r"\s*(?P<magic>(?:cat|cd|conda|cp|env|load|load_ext|ls|mamba|matplotlib|mkdir|mv|pip|pylab|reload_ext|reset|rm"
    r"|run|time|timeit|uv|whos)[ \t]+(?!(?:if|in|is|not|and|or)\b)(?:[\w~\"']|[-./]\S|[./]\s*\Z)[^\r\n]*)\s*"
)
_TOKEN = re.compile(
    r"""#[^\r\n]*|(?P<quote>'''|\"\"\")(?:\\.|.)*?(?:(?P=quote)|\Z)|'(?:\\\r\n|\\.|[^'\\\r\n])*'?"""
    r"""|"(?:\\\r\n|\\.|[^"\\\r\n])*"?|\\\r?\n|(?P<open>[(\[{])|(?P<close>[)\]}])|(?P<end>\r\n?|\n)""",
    re.DOTALL,
)


def python_start(cell: str) -> int | None:
    """Return the offset of a cell's Python, after `%%time` and the like; None if it is in another language."""
    start = 0
    while magic := _CELL_MAGIC.match(cell, start):
        if magic[1] not in _RUNS_PYTHON:
            return None
        start = magic.end()
    return start


def mask(code: str) -> str:
    """Replace each line magic, shell command and request for help by Python of the same length."""
    if automagic := _AUTOMAGIC.fullmatch(code):
        return code[: automagic.start("magic")] + _stand_in(automagic["magic"], False) + code[automagic.end("magic") :]
    if not _MAYBE_MAGIC.search(code):
        return code
    parts, done, line = [], 0, 0
    while line < len(code):
        if found := _MAGIC.match(code, line):
            parts += [code[done : found.start("magic")], _stand_in(found["magic"], bool(found["target"]))]
            done = line = found.end()
        line = _next_statement(code, line)
    return "".join(parts) + code[done:]


def hidden_names(code: str, masked: str) -> set[str]:
    """Return the names that masked lines may read: `!echo {name} $name`, or a timed statement that was not kept."""
    lines = zip(code.split("\n"), masked.split("\n"), strict=False)
    hidden = [line for line, mask in lines if len(line.rstrip()) != len(mask.rstrip())]
    parts = [part for line in hidden for part in ([line] if _TIMED.search(line) else re.findall(r"\{.*\}|\$\w+", line))]
    return {name for part in parts for name in re.findall(r"(?<![\w.])\w+", part)}


def blank(text: str) -> str:
    """Return spaces in place of all but the line ends."""
    return re.sub(r"[^\r\n]", " ", text)


def _stand_in(magic: str, assigned: bool) -> str:
    value = "_" if assigned else "0"
    if timed := _TIMED.match(magic):
        # Only %time hands on the value of its statement.
        lead = "" if assigned and timed[1] == "time" else f"{value};"
        if compiles(f"0; {magic[timed.end() :]}"):
            return lead.ljust(timed.end()) + magic[timed.end() :]
    return value + blank(magic[1:])


def _next_statement(code: str, start: int) -> int:
    """Return the offset of the next line that continues neither brackets nor a string."""
    depth = 0
    for token in _TOKEN.finditer(code, start):
        depth += (token.lastgroup == "open") - (token.lastgroup == "close")
        if token.lastgroup == "end" and depth <= 0:
            return token.end()
    return len(code)
