"""Classes of the English words that notes are written in.

A class lets what was learned about one word carry over to a rarer word that does the same job.
"""

from functools import cache

_CLASSES = {
    "deprecated": "deprecated depreciated pending-deprecated soft-deprecated long-deprecated "
    "obsolete obsoleted discouraged superseded retired unsupported outdated",
    "deprecate": "deprecate depreciate deprecates deprecating",
    "deprecation": "deprecation deprecations removal removals",
    "removed": "removed dropped deleted gone eliminated expired privatized",
    "remove": "expires remove removes removing drop drops dropping delete deletes deleting expire retire privatize",
    "renamed": "renamed rename renames renaming",
    "moved": "moved move moves moving relocated migrated lives",
    "replaced": "replaced replace replacing substituted merged",
    "replaces": "replaces supersedes obsoletes",
    "use": "use prefer try switch migrate call import access consider utilize",
    "using": "using calling accessing importing invoking usage",
    "favor": "favor favour preference",
    "instead": "instead rather",
    "alternative": "replacement replacements alternative alternatively equivalent successor preferred",
    "alias": "alias aliases aliased synonym synonyms shorthand wrapper",
    "parameter": "parameter param argument arg keyword kwarg kw kwd",
    "parameters": "parameters params arguments args keywords kwargs kwds",
    "function": "function method func helper decorator classmethod staticmethod routine callable hook",
    "functions": "functions methods funcs helpers decorators classmethods routines hooks",
    "constructor": "constructor constructors initializer",
    "attribute": "attribute property field attr constant variable member accessor global",
    "attributes": "attributes properties fields attrs constants variables members accessors globals",
    "class": "class exception mixin subclass enum",
    "classes": "classes exceptions mixins subclasses enums",
    "module": "module package submodule subpackage namespace",
    "modules": "modules packages submodules subpackages namespaces",
    "option": "option options setting settings flag flags rc rcparam rcparams config configuration environment "
    "command cli key keys",
    "value": "value values string strings integer integers int float floats bool boolean list lists tuple "
    "tuples dict dicts none true false type types dtype dtypes input inputs scalar scalars",
    "passing": "passing pass passed passes specifying specify specified providing provide supplying giving "
    "assigning allowing accepting accept accepts accepted",
    "behavior": "behavior behaviour behaviors casting conversion converting coercion parsing indexing "
    "ability handling fallback implicit implicitly automatic automatically silently",
    "support": "support supported supports",
    "default": "default defaults defaulting",
    "positional": "positional positionally keyword-only positional-only",
    "add": "add added adds adding new introduce introduced introduces implement implemented",
    "fix": "fix fixed fixes fixing bug bugfix regression avoid avoided silence silenced suppress resolve "
    "resolved address addressed prevent",
    "change": "change changed changes changing update updated updates improve improved",
    "enforce": "enforce enforced disallow disallowed disallowing finalize finalized",
    "warning": "warning warnings warn warns deprecationwarning deprecationwarnings futurewarning "
    "pendingdeprecationwarning userwarning",
    "raise": "raise raises raised raising emit emits emitted emitting issue issues throw throws",
    "return": "return returns returned returning",
    "undo": "undeprecate undeprecated un-deprecate un-deprecated restore restored revert reverted reinstate reinstated",
    "previously": "previously formerly old legacy already long unused",
    "future": "future upcoming next later eventually soon",
    "release": "release releases version versions",
    "be": "is are was were be been being",
    "have": "has have had",
    "modal": "will would should can could may might must shall",
    "not": "not no never cannot",
    "the": "the a an its their this these that those all both each any some",
    "and": "and or nor",
    "of": "of in on from for",
    "to": "to by with as into via",
    "when": "when if unless where while without except until because since but although",
    "other": "likewise similarly additionally however including related similar furthermore "
    "it they them which who we you your our there now also longer please following respectively "
    "so than such only still just then at do does did e.g i.e etc 's more most other same see note",
}

KIND_WORDS = frozenset(
    {"parameter", "function", "attribute", "class", "module", "constructor"}
    | {"parameters", "functions", "attributes", "classes", "modules"}
)
"""Classes of the words that say what kind of thing a name is."""

GONE_WORDS = frozenset({"deprecated", "deprecate", "deprecation", "removed", "remove", "renamed", "moved", "replaced"})
"""Classes of the words that say that a name goes."""

GRAMMAR_WORDS = frozenset({"be", "have", "modal", "not", "the", "and", "of", "to", "when", "other"})
"""Classes of function words."""


@cache
def _index() -> dict[str, str]:
    return {word: name for name, words in _CLASSES.items() for word in words.split()}


def word_class(word: str) -> str:
    """Return the class of a lower-case word, or "" if it has none."""
    return _index().get(word.replace(" ", "-"), "")
