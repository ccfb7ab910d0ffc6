"""Finding, in the text alone, the places where a rule's word may be a use."""

import re
from collections.abc import Iterator, Mapping

from codemend.catalog.pattern import Form
from codemend.check.gates import Gate
from codemend.semantic.sites import words_in

_ATTRIBUTE = re.compile(r"\.[\s\\]*([^\W\d]\w*)")
_IMPORTED = re.compile(r"import(?:[\s\\]*\((?:#[^\n]*|[^)#]+)*+\)|[ \t*\\](?:\\\r?\n|[^\n;#\\]+)*+)")
_CHAIN = re.compile(r"[\w.]*")
_STRING = r"""\"[^"\n\\]*"|'[^'\n\\]*'"""
_PLAIN = rf"""[^()"'#]+|{_STRING}"""
_ARGUMENTS = re.compile(rf"[ \t]*\(((?:{_PLAIN}|\((?:{_PLAIN}|\((?:{_PLAIN})*+\))*+\))*+)\)")
_NESTED = re.compile(rf"{_STRING}|\([^()]*\)|\[[^\[\]]*\]")
_NOT_CALLED = re.compile(r"[ \t]*[^(\s\\)#]")
_ORIGIN = re.compile(r"\s*(?:from|import(?![^\n]*[,;])) (\w+)(?![^\n]*;)")
_ANY = "*"
_LOOK_BACK = 300
_BLANKS = "\\ \t\r\n"


class Words:
    """The words of a file that can lead to a library: those after a dot, and those in imports."""

    def __init__(self, text: str, signs: Mapping[str, str]) -> None:
        """`signs` gives the top-level module with a pack that a word in an import stands for."""
        self.text = text
        self.attributes = set(_ATTRIBUTE.findall(text))
        spans = [(self._statement_start(found.start()), found.end()) for found in _IMPORTED.finditer(text)]
        self._imports = [(start, end, words_in(text[start:end])) for start, end in spans]
        has_star = any(re.search(r"import\s*\*", text[start:end]) for start, end in spans if "*" in text[start:end])
        self._starred = words_in(text) if has_star else set()
        self.bare = self._starred.union(*(words for _, _, words in self._imports))
        """The words that may be a library's without a dot in front."""
        self._origins: dict[str, set[str]] = {}
        for start, _, words in self._imports:
            origin = _ORIGIN.match(text, start)
            module = origin[1] if origin and signs.get(origin[1]) == origin[1] else _ANY
            for word in words:
                self._origins.setdefault(word, set()).add(module)

    def _statement_start(self, offset: int) -> int:
        limit = max(offset - _LOOK_BACK, 0)
        start = self.text.rfind("\n", limit, offset)
        while start > limit and self.text.endswith(("\\", "\\\r"), limit, start):
            start = self.text.rfind("\n", limit, start)
        return max(start, limit)

    def offsets(self, word: str, gates: list[Gate]) -> Iterator[int]:
        """Yield each offset at which the word may be a use that passes one of the gates."""
        text, roots = self.text, {gate.root for gate in gates}
        imports = [(start, end) for start, end, words in self._imports if word in words and not roots.isdisjoint(words)]
        yield from (offset for start, end in imports for offset in (text.find(word, start, end), end - 1))
        may_be_bare = bool(imports) or word in self._starred or "builtins" in roots
        of_members = [gate for gate in gates if gate.is_member]
        start = text.find(word)
        while start >= 0:
            end = start + len(word)
            before, after = text[start - 1 : start], text[end : end + 1]
            if not (before.isalnum() or after.isalnum() or "_" in (before, after)):
                if before == "." or (before.isspace() and self._before(start).endswith(".")):
                    origins = self._origins_before(start) if len(of_members) < len(gates) else ()
                    passable = [g for g in gates if g.is_member or g.root in origins] if origins else of_members
                    passable = gates if _ANY in origins else passable
                else:
                    passable = gates if may_be_bare else []
                if passable and self._is_used_so(end, passable):
                    yield start
            start = text.find(word, end)

    def _before(self, offset: int) -> str:
        return self.text[max(offset - 120, 0) : offset].rstrip(_BLANKS)

    def _origins_before(self, offset: int) -> set[str]:
        """Return the modules that the start of the dotted name before an offset may have been imported from."""
        backwards = _CHAIN.match(self._before(offset)[:-1].rstrip(_BLANKS)[::-1])
        root = backwards[0][::-1].partition(".")[0] if backwards else ""
        return self._origins.get(root) or ({_ANY} if root in self._starred else set())

    def _is_used_so(self, end: int, gates: list[Gate]) -> bool:
        if any(gate.form is not Form.CALL for gate in gates):
            return True
        found = _ARGUMENTS.match(self.text, end)
        if not found:
            # It may be given another name, or have arguments that are too intricate to count here.
            return not _NOT_CALLED.match(self.text, end)
        written = found[1]
        count = _NESTED.sub("0", written).count(",") + 1 if "," in written else bool(written.strip())
        return any(
            count >= gate.positional
            and all(name in written or count >= at for name, at in gate.keywords)
            and all(constant in written for constant in gate.constants)
            for gate in gates
        )
