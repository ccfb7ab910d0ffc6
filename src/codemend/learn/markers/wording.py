"""What a message flatly states. The notes parser reads the rest."""

import re
from collections.abc import Iterable

from packaging.version import Version

_GONE = (
    r"(?:is|are|was|were|has been|have been|will be)(?: now| being| hereby)? "
    r"(?:deprecated|renamed|removed|moved|replaced)"
)
_NOUN = r"(?:keyword(?:[- ]arg(?:ument)?)?|parameter|argument|kwarg|arg|option|flag|param)s?"
_QUOTE = r"""[`'"*]*"""
_KIND = "(?:function|method|class|property|attribute|module|package|decorator|constructor|setting)"
_OWNER = (
    rf"(?: (?:of|in|to|for|from|on) (?:the )?{_QUOTE}(?!None|True|False|\d)[\w.{{}}*§]+(?:\(\))?{_QUOTE}(?: {_KIND})?)?"
)
_START = r"(?:^|[.:;!] +|\n)(?:the |use of (?:the )?|using (?:the )?|passing (?:the |a |an )?|specifying )?"
_QUALIFIED = re.compile(
    r" (?:when|if|unless|with|for (?!removal)|on |as (?!of)|positional|by position|in combination)", re.IGNORECASE
)
_NUMBER = r"(?:[A-Za-z][\w-]* ){0,2}v?(\d+\.\d+(?:\.\d+)?|(?<=[a-z] )\d{1,2}\b(?![.-]\d))"
_SINCE = re.compile(
    rf"(?:deprecated|renamed)(?: (?:in|since|as of|from|starting (?:in|with))|(?= [A-Z])):? {_NUMBER}", re.I
)
_REMOVAL = re.compile(
    rf"(?:remov(?:ed|al)|dropped|an error|keyword-only)(?: \w+ \w+)?? (?:in|from|with|by|after) {_NUMBER}", re.I
)


def mentions(message: str, word: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(word)}(?!\w)", message))


def retires(message: str) -> bool:
    """Whether a message tells users to stop, and does not just announce a change."""
    return (
        not re.search(r"will (?:return|change|no longer|default|be changed)", message) or "deprecat" in message.lower()
    )


def is_unreserved(message: str) -> bool:
    """Whether a message's first sentence deprecates something, and names no circumstance."""
    first = message.partition(". ")[0].lower()
    return "deprecated" in first and not re.search(r"\b(?:when|if|unless|where|for|on|behaviou?r)\b", first)


def _masked(token: str, word: str) -> str:
    return token.removesuffix(word) + "§" if token == word or token.endswith(f".{word}") else token


def _states(message: str, word: str, subject: str) -> bool:
    """`subject` is a pattern in which § stands for the word, so that one compiled pattern serves every word."""
    message = re.sub(r"[\w.+-]*\w", lambda found: _masked(found[0], word), message) if word in message else ""
    found = re.search(rf"{_START}{subject} {_GONE}", message, re.IGNORECASE)
    return bool(found and not _QUALIFIED.match(message, found.end()))


def states_object(message: str, name: str) -> bool:
    """Whether the message says, without reservation, that the function or class of this name is deprecated."""
    return _states(message, name, rf"(?:{_KIND} )?{_QUOTE}(?:[\w.{{}}]+\.)?§(?:\(\))?{_QUOTE}(?: {_KIND})?")


def states_parameter(message: str, name: str) -> bool:
    """Whether the message says, without reservation, that this parameter is deprecated."""
    other, joint = rf"{_QUOTE}\w+{_QUOTE}", "(?:,| and|, and) "
    names = rf"(?:{other}{joint}){{0,4}}{_QUOTE}§=?{_QUOTE}(?:{joint}{other}){{0,4}}"
    owner = rf"(?:{_QUOTE}[\w.{{}}]+(?:\(\))?{_QUOTE}s? (?:with (?:the |a )?)?(?={_NOUN}|[`'\"]))?"
    found = _states(message, name, rf"{owner}(?:{_NOUN} )?{names}(?: {_NOUN})?{_OWNER}")
    # In "criterion 'mse' is deprecated", the name before the quotes makes it a value.
    about_value = (
        rf"(?:value|option|=) ?['\"]{re.escape(name)}['\"]|(?i:setting|leaving) {_QUOTE}{re.escape(name)}{_QUOTE} to"
    )
    return found and not re.search(about_value, message)


def states_value(message: str, name: str, value: object) -> bool:
    """Whether the message says, without reservation, that this value of a parameter is deprecated."""
    label = rf"{_QUOTE}(?:{re.escape(name)}|value|option){_QUOTE}"
    labelled = rf"(?:setting )?{label} ?(?:=|to)? ?{_QUOTE}§{_QUOTE}"
    return _states(message, str(value), rf"""(?:{labelled}|[`'"]+§[`'"]+(?: \w+)?){_OWNER}""")


def versions(message: str, told: Iterable[str], release: Version) -> tuple[str | None, str | None]:
    """Return when something was deprecated and when it will go, from its message or else its helpers' arguments."""
    since, removal = (found[1] if (found := pattern.search(message)) else None for pattern in (_SINCE, _REMOVAL))
    for text in told:
        if Version(text) > release:
            removal = removal or text
        elif text != removal:
            since = since or text
    if since and not removal and (later := re.search(r"\b(one|two|three) (?:minor|meso) releases? later", message)):
        major, minor, *_ = (*Version(since).release, 0)
        removal = f"{major}.{minor + ['one', 'two', 'three'].index(later[1]) + 1}"
    return (since if since and Version(since) <= release else None), removal
