"""Finding, in the text alone, the places where a rule's word may be a use."""

import ast
import re
import warnings
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, lru_cache

from codemend.catalog.pattern import Form
from codemend.check.gates import Gate, by_keyword
from codemend.semantic.sites import words_in
from codemend.source.text import Source

_ATTRIBUTE = re.compile(r"\.([^\W\d]\w*)")
_IMPORTED = re.compile(r"import(?:[\s\\]*\((?:#[^\n]*|[^)#]+)*+\)|[ \t*\\](?:\\\r?\n|[^\n;#\\]+)*+)")
_FROM = re.compile(r"from[\s\\]+([\w.]+)[\s\\]+\Z")
_ALIAS = re.compile(r"#[^\n]*|([\w.*]+)(?:[\s\\]+as[\s\\]+(\w+))?")
_CHAIN = re.compile(r"[\w.]*")
_STRING = r"""\"[^"\n\\]*"|'[^'\n\\]*'"""
_PLAIN = rf"""[^()"'#]+|{_STRING}"""
_ARGUMENTS = re.compile(rf"[ \t]*\(((?:{_PLAIN}|\((?:{_PLAIN}|\((?:{_PLAIN})*+\))*+\))*+)\)")
_NESTED = re.compile(rf"{_STRING}|\([^()]*\)|\[[^\[\]]*\]")
_NOT_CALLED = re.compile(r"[ \t]*[^(\s\\)#]")
_ENDS_LINE = re.compile(r"[ \t]*(?:#|\r|\n|\Z)")
_NESTED_ASSIGNMENT = re.compile(r"\n(?: {4,}|\t\t+)(\w+) ?=")
_ASSIGNED = re.compile(r"[\s\\]*=(?!=)")
_STRINGS = re.compile(_STRING)
_SPLIT_STRING = re.compile(r"""['"]\s*['"]""")
_SET_TO_STRING = re.compile(r"""= [rRuU]?('[^'\n]*'|"[^"\n]*")""")
_SPACED = str.maketrans(dict.fromkeys("()[]{},.=:", " "))
_RECEIVER = re.compile(r"""\w+(?:\.\w+|\[[\w'"]*\])*\.""")
_SPACED_ATTRIBUTE = re.compile(r"\.[\s\\]+([^\W\d]\w*)")
_UNSURE = re.compile(r"[(\[{]|lambda|==| for ")
_BLANKS = "\\ \t\r\n"

GatesAt = Callable[[str], list[Gate] | None]
"""Gives the gates of a dotted name, or None if the name leads through a value, whose type is not known here."""


def _assigned_to(text: str, name: str) -> Iterator[str]:
    """Yield each variable that a line sets to just this name."""
    for found in re.finditer(rf" = {name}[ \t]*[\r\n#;]", text) if f" = {name}" in text else ():
        yield from re.findall(r"\w+", text[max(found.start() - 60, 0) : found.start()])[-1:]


@lru_cache(maxsize=1024)
def _first_argument(arguments: str) -> str | None:
    """Return the first argument as a `written` guard sees it, if it is passed by position."""
    if _CHAIN.fullmatch(arguments):
        return arguments
    try:
        with warnings.catch_warnings(action="ignore"):
            call = ast.parse(f"f({arguments})", mode="eval").body
        return next((ast.unparse(first) for first in getattr(call, "args", ())), None)
    except (SyntaxError, ValueError, RecursionError):
        return None


class Words:
    """The words of a file that can lead to a library: those after a dot, and those in imports.

    `signs` gives the module with a pack that a word stands for: its name, or its usual nickname.
    """

    def __init__(self, source: Source, signs: Mapping[str, str]) -> None:
        self.text = text = source.text
        self._signs = signs
        self.all = words_in(text)
        self._spaced = set(_SPACED_ATTRIBUTE.findall(text))
        self.attributes = self._spaced.union(_ATTRIBUTE.findall(text))
        self.bare: set[str] = set()
        """The words that may be a library's without a dot in front."""
        self._paths: dict[str, set[str]] = {}
        self._imports: list[tuple[str, bool, tuple[int, int]]] = []
        """Each imported path, whether it is given another name, and the ends of its statement."""
        self._stars: set[str] = set()
        self._modules_by_alias: set[str] = set()
        for found in _IMPORTED.finditer(text):
            self._read_import(found)
        # A notebook's magics and calls such as `importorskip` bind a module too, as does `np = numpy`.
        is_dynamic = source.cells or "importorskip" in self.all or "import_module" in self.all
        aliases = (found for name in self._paths.keys() & signs.keys() for found in _assigned_to(text, name))
        for name in (signs.keys() & self.all if is_dynamic else set()).union(aliases) - self._paths.keys():
            self.bare.add(name)
            self._paths[name] = {f".{name}"}
            self._modules_by_alias.add(name)
        if self._stars:
            self.bare |= self.all
        self.modules = {signs[word] for word in signs.keys() & self.bare}
        """The top-level modules with a pack that the file may import."""

    @cached_property
    def assigned(self) -> set[str]:
        """The names that may be assigned in the body of a class within a class."""
        is_nested = "  class " in self.text or "\tclass " in self.text
        return set(_NESTED_ASSIGNMENT.findall(self.text)) if is_nested else set()

    def _read_import(self, found: re.Match[str]) -> None:
        before = self.text[max(found.start() - 120, 0) : found.start()]
        origin = _FROM.search(before, max(before.rfind("from "), before.rfind("from\t"), 0))
        words = words_in(f"{origin[1] if origin else ''} {found[0]}")
        self.bare |= words
        span = found.start() - (len(origin[0]) if origin else 0), found.end() - 1
        for name, alias in _ALIAS.findall(found[0], len("import")):
            self._imports.append((f"{origin[1]}.{name}" if origin else name, bool(alias), span))
            if name == "*" and origin:
                self._stars.add(origin[1])
            elif name:
                local = alias or name.partition(".")[0]
                self._paths.setdefault(local, set()).add(f"{origin[1]}.{name}" if origin else name if alias else local)

    def offsets(self, word: str, gates: list[Gate], gates_at: GatesAt) -> Iterator[int]:
        """Yield each offset at which the word may be a use that passes one of its gates."""
        text, roots = self.text, {gate.root for gate in gates}
        for path, is_renamed, span in self._imports if word in self.bare else ():
            if word in path and word in (parts := path.split(".")) and parts[0] in self._signs:
                ends = (end for end, part in enumerate(parts, 1) if part == word)
                found = [gates_at(".".join(parts[:end])) for end in ends]
                if any(at is None or any(is_renamed or gate.form is Form.NAME for gate in at) for at in found):
                    yield from span
        of_members = [gate for gate in gates if gate.is_member]
        by_chain: dict[str, list[Gate]] = {}
        may_be_bare = word in self.bare or word in self._spaced or "builtins" in roots or word in self.assigned
        sought = word if may_be_bare else f".{word}"
        start = text.find(sought)
        while start >= 0:
            end = start + len(sought)
            start = end - len(word)
            before, after = text[start - 1 : start], text[end : end + 1]
            if not (before.isalnum() or after.isalnum() or before == "_" or after == "_"):
                chain = self._chain_before(start) if before == "." or before.isspace() else ""
                if chain not in by_chain:
                    by_chain[chain] = self._passable(chain, word, gates, of_members, gates_at)
                if by_chain[chain] and self._is_used_so(start, end, chain, by_chain[chain]):
                    yield start
            start = text.find(sought, end)

    def _chain_before(self, offset: int) -> str:
        """Return the names that lead up to an offset, each with its dot: `a.b.`, or `.b.` after a bracket."""
        before = self.text[max(offset - 80, 0) : offset].rstrip(_BLANKS)
        if not before.endswith("."):
            return ""
        backwards = _CHAIN.match(before[:-1].rstrip(_BLANKS)[::-1])
        return f"{backwards[0][::-1] if backwards else ''}."

    def _passable(self, chain: str, word: str, gates: list[Gate], of_members: list[Gate], at: GatesAt) -> list[Gate]:
        root, _, rest = f"{chain}{word}".partition(".")
        if chain == "self." and f"self.{word} = " in self.text and not any(g.form is Form.ASSIGNMENT for g in gates):
            return []
        starts = self._paths.get(root) or {f"{module}.{root}" for module in self._stars if root}
        paths = [f"{start}.{rest}" if rest else start for start in starts]
        known = [at(path) for path in paths if path.partition(".")[0] in self._signs]
        found = [gate for passable in known for gate in passable or () if gate.words <= self.all]
        if None in known:
            return gates
        if root in self._paths and len(known) == len(paths):
            return found
        if not chain:
            return found + [gate for gate in gates if gate.root == "builtins" or gate.form is Form.ASSIGNMENT]
        # A module of the project may hand a library on, under its name or nickname.
        handed_on = root in self._modules_by_alias or (starts and not self._signs.keys().isdisjoint(chain.split(".")))
        return gates if handed_on else found + of_members

    def _is_used_so(self, start: int, end: int, chain: str, gates: list[Gate]) -> bool:
        is_append = self.text.startswith("append(", start)
        forms = {gate.form for gate in gates}
        if (forms - {Form.CALL, Form.ASSIGNMENT} and not is_append) or (
            Form.ASSIGNMENT in forms and _ASSIGNED.match(self.text, end)
        ):
            return True
        found = _ARGUMENTS.match(self.text, end)
        if not found:
            # It may be given another name, or have arguments that are too intricate to count here.
            return is_append or (Form.CALL in forms and not _NOT_CALLED.match(self.text, end))
        written = found[1]
        if is_append and "=" not in written and self._appends_to_a_list(start, found.end()):
            return False
        flat = _NESTED.sub("0", _NESTED.sub("0", written)) if "," in written or "=" in written else written
        count = flat.count(",") + bool(written.strip())
        leading = flat.partition("=")[0].count(",") if "=" in flat else count - flat.rstrip().endswith(",")
        if not _UNSURE.search(flat):
            passed = {part.partition("=")[0].strip() for part in flat.split(",") if "=" in part}
            gates = [gate for gate in gates if leading <= gate.most_positional and passed.isdisjoint(gate.absent)]
        receiver = chain[:-1] if chain[:1] not in ("", ".") else None
        return any(self._passes(gate, written, count, receiver) for gate in gates if gate.form is not Form.ASSIGNMENT)

    def _passes(self, gate: Gate, arguments: str, count: int, receiver: str | None) -> bool:
        return (
            count >= gate.positional
            and all(name in arguments or count >= at for name, at in gate.keywords)
            and all(constant in arguments for constant in gate.constants)
            and not (gate.receiver and receiver and not re.fullmatch(gate.receiver, receiver))
            and all(self._holds_a_string(arguments, expression) for expression in gate.strings)
            and not (gate.first and (first := _first_argument(arguments)) and not re.fullmatch(gate.first, first))
        )

    def _holds_a_string(self, arguments: str, expression: str) -> bool:
        """Whether a string among the arguments may match, or one that the file sets a variable among them to."""
        strings = _STRINGS.findall(arguments)
        strings += [string for name in arguments.translate(_SPACED).split() for string in self._strings.get(name, ())]
        return bool(_SPLIT_STRING.search(arguments)) or any(
            "\\" in string or not string[2:] or re.fullmatch(expression, string[1:-1]) for string in strings
        )

    @cached_property
    def _strings(self) -> dict[str, list[str]]:
        strings: dict[str, list[str]] = {}
        for found in _SET_TO_STRING.finditer(self.text):
            for name in self.text[max(found.start() - 40, 0) : found.start()].translate(_SPACED).split()[-1:]:
                strings.setdefault(name, []).append(found[1])
        return strings

    def narrowed(self, gates: list[Gate], roots: set[str]) -> list[Gate]:
        """Return what can pass of each gate, given what else the file holds. `roots` are the modules in reach."""
        passable, words = [], self.all
        for gate in gates:
            is_imported = gate.root in roots
            if not (is_imported or gate.is_member) or not gate.words <= words:
                continue
            ways = gate.ways
            has_a_way = not ways or not (ways.isdisjoint(self.attributes) and ways.isdisjoint(self.bare))
            is_likely = is_imported or not gate.is_everyday or (ways and not gate.relatives.isdisjoint(words))
            if (has_a_way and is_likely) or not gate.names.isdisjoint(words):
                passable.append(gate)
            elif gate.keywords and gate.is_member and all(name in words for name, _ in gate.keywords):
                passable.append(by_keyword(gate))
        return passable

    def _appends_to_a_list(self, start: int, end: int) -> bool:
        """Whether `x.append(y)` is alone on its line, and `x` is an attribute, an item, or somewhere made a list."""
        line = self.text[max(start - 120, 0) : start].rpartition("\n")[2].strip()
        if not _ENDS_LINE.match(self.text, end) or not _RECEIVER.fullmatch(line):
            return False
        return not line[:-1].isidentifier() or f"{line[:-1]} = [" in self.text
