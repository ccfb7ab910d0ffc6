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
_OWNER = rf"(?: (?:of|in|to|for|from|on) (?:the )?{_QUOTE}[\w.{{}}*]+(?:\(\))?{_QUOTE}(?: (?:function|method|class|constructor))?)?"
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


def _states(message: str, subject: str) -> bool:
    found = re.search(rf"{_START}{subject} {_GONE}", message, re.IGNORECASE)
    return bool(found and not _QUALIFIED.match(message, found.end()))


def states_object(message: str, name: str) -> bool:
    """Whether the message says, without reservation, that the function or class of this name is deprecated."""
    kind = "(?:function|method|class|property|attribute|module|package|decorator|constructor)"
    return _states(message, rf"(?:{kind} )?{_QUOTE}(?:[\w.{{}}]+\.)?{re.escape(name)}(?:\(\))?{_QUOTE}(?: {kind})?")


def states_parameter(message: str, name: str) -> bool:
    """Whether the message says, without reservation, that this parameter is deprecated."""
    other = rf"{_QUOTE}\w+{_QUOTE}"
    names = (
        rf"(?:{other}(?:,| and|, and) ){{0,4}}{_QUOTE}{re.escape(name)}=?{_QUOTE}(?:(?:,| and|, and) {other}){{0,4}}"
    )
    return _states(message, rf"(?:[\w.]+(?:\(\))?(?:'s)? (?={_NOUN}))?(?:{_NOUN} )?{names}(?: {_NOUN})?{_OWNER}")


def states_value(message: str, name: str, value: object) -> bool:
    """Whether the message says, without reservation, that this value of a parameter is deprecated."""
    text = rf"{_QUOTE}{re.escape(str(value))}{_QUOTE}"
    label = rf"{_QUOTE}(?:{re.escape(name)}|value|option){_QUOTE}"
    quoted = rf"""[`'"]+{re.escape(str(value))}[`'"]+(?: \w+)?"""
    return _states(message, rf"(?:(?:setting )?{label} ?(?:=|to)? ?{text}|{quoted}){_OWNER}")


def versions(message: str, told: Iterable[str], release: Version) -> tuple[str | None, str | None]:
    """Return when something was deprecated and when it will go, from its message or else its helpers' arguments."""
    since, removal = (found[1] if (found := pattern.search(message)) else None for pattern in (_SINCE, _REMOVAL))
    for text in told:
        if Version(text) > release:
            removal = removal or text
        elif text != removal:
            since = since or text
    return (since if since and Version(since) <= release else None), removal
