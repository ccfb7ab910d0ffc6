"""The helpers here have names that say nothing, so only what they do can give them away."""

import textwrap

HELPERS = """
import functools, inspect

def _tell(text, since):
    warnings.warn("%s is deprecated since %s." % (text, since), DeprecationWarning)

def whole(since, instead=None):
    def apply(function):
        @functools.wraps(function)
        def call(*args, **kwargs):
            _tell(function.__name__, since)
            return function(*args, **kwargs)
        return call
    return apply

def swap(old, new, table=None):
    def apply(function):
        @functools.wraps(function)
        def call(*args, **kwargs):
            if old in kwargs:
                _tell(repr(old), "1.0")
                value = kwargs.pop(old)
                kwargs[new] = value if table is None else table.get(value, value)
            return function(*args, **kwargs)
        return call
    return apply

def limit(name, function=None):
    if function is None:
        return functools.partial(limit, name)
    count = list(inspect.signature(function).parameters).index(name)
    def call(*args, **kwargs):
        if len(args) > count:
            _tell(f"passing {name} by position", "1.0")
        return function(*args, **kwargs)
    return call

def drop(name):
    def apply(function):
        signature = inspect.signature(function)
        def call(*args, **kwargs):
            if name in signature.bind(*args, **kwargs).arguments:
                _tell(name, "1.0")
            return function(*args, **kwargs)
        return call
    return apply

class Mark:
    def __init__(self, text):
        self.text = text
    def __call__(self, cls):
        start = cls.__init__
        def init(*args, **kwargs):
            _tell(self.text, "1.0")
            start(*args, **kwargs)
        cls.__init__ = init
        return cls

def alias(name):
    def call(self, *args, **kwargs):
        _tell("this name", "1.0")
        return getattr(self, name)(*args, **kwargs)
    return call

def doubled(function):
    def call(*args, **kwargs):
        return 2 * function(*args, **kwargs)
    return call
"""


def library(source):
    return {"acme/_tools.py": HELPERS, "acme/__init__.py": "from ._tools import *\n" + textwrap.dedent(source)}


def test_helpers_are_not_themselves_deprecated(rules):
    assert rules(library("")) == []


def test_a_decorator_that_always_warns_marks_the_function(markers):
    (found,) = markers(library("@whole('1.5', instead='new')\ndef old(a): a.go()"))
    assert (found.what, found.subject, found.message) == ("function", "acme.old", "old is deprecated since 1.5.")
    assert (found.since, found.alternative, found.places[0]) == ("1.5", "new", ("acme/__init__.py", 3))


def test_a_renamed_keyword(rules):
    source = "class Table:\n    @swap('fname', 'path')\n    def save(self, path): write(path)"
    assert rules(library(source)) == ["Table.save(fname=fname) [no path] -> self.save(path=fname)"]


def test_a_renamed_keyword_with_mapped_values_is_proved_value_by_value(markers):
    (found,) = markers(library("@swap('old', 'new', {'y': True})\ndef f(new=False): use(new)"))
    assert [use.new for use in found.uses] == ["acme.f(new=True, **rest)", None]
    assert found.uses[0].old == "acme.f(old='y', **rest)"


def test_keyword_only(rules):
    assert rules(library("@limit('b')\ndef f(a, b=1, c=2): use(a, b, c)")) == ["f(a, b) -> f(a, b=b)"]


def test_a_dropped_parameter_is_proved_only_if_it_is_never_read(rules):
    source = "@drop('b')\ndef f(a, b=1): use(a)\n@drop('b')\ndef g(a, b=1): use(a, b)"
    assert rules(library(source)) == ["f(b=b) -> f(...)", "g(b=b)"]


def test_dropping_other_keywords_does_not_mark_the_function(rules):
    assert rules(library("@drop('kwargs')\ndef f(a, **kwargs): use(a)")) == ["behaviour of f"]


def test_a_class_whose_constructor_is_replaced(rules):
    assert rules(library("@Mark('Old')\nclass Old:\n    def __init__(self, a): self.a = a")) == ["Old"]


def test_subclasses_inherit_a_decorated_constructor(rules):
    source = "class A:\n    @limit('b')\n    def __init__(self, b=1): use(b)\nclass B(A): pass"
    assert rules(library(source)) == ["A(b) -> A(b=b)", "B(b) -> B(b=b)"]


def test_assigned_wrappers_and_properties(rules):
    source = """
        def new(a): use(a)
        old = whole("1.0")(new)
        class Axes:
            w_axis = whole("1.0")(property(lambda self: self.axis))
            def draw(self): pass
            paint = whole("1.0")(draw)
            render = alias("draw")
    """
    methods = ["Axes.paint -> self.draw", "Axes.render -> self.draw"]
    assert rules(library(source)) == [*methods, "Axes.w_axis -> self.axis", "old -> new"]


def test_a_decorator_that_changes_the_result_spoils_the_proof(rules):
    source = "def new(a): use(a)\n@whole('1.0')\n@doubled\ndef old(a): return new(a)"
    assert rules(library(source)) == ["old"]
    assert rules(library(source.replace("@doubled\n", ""))) == ["old -> new"]


def test_a_wrapper_takes_on_the_keywords_of_what_it_calls(rules):
    source = """
        class Axes:
            @swap("labels", "names")
            def boxes(self, names=None): use(names)
        def current() -> Axes: return registry[-1]
        def boxes(**kwargs): return current().boxes(**kwargs)
    """
    assert "boxes(labels=labels)" in rules(library(source))
