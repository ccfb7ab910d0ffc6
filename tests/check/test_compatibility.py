import pytest

HEAD = "import sys\nimport acme\nt = acme.Table()\n"


@pytest.mark.parametrize(
    "code",
    [
        "if acme.__version__ < '2': acme.product",
        "if Version(acme.__version__) >= Version('1.5'): pass\nelse: acme.product",
        "if (1, 5) > tuple(map(int, acme.__version__.split('.'))): acme.product",
        "if acme.__version__.startswith('1.'): acme.product",
        "OLD = acme.__version__ < '1.5'\ndef f():\n  if OLD and x: acme.product",
        "major = int(acme.__version__[0])\nx = acme.prod if major >= 2 else acme.product",
        "if version('acme') < '2': acme.product",
        "if sys.version_info[0] < 3: acme.product",
        "if sys.version_info[0] == 2: acme.product",
        "if hasattr(acme, 'prod'): pass\nelse: acme.product",
        "if hasattr(t, 'iteritems'): t.iteritems()",
        "if 'path' not in signature(acme.load).parameters: acme.load(fname=p)",
        "f = getattr(acme, 'prod', None) or acme.product",
        "f = getattr(acme, 'prod', None)\nif f is None: f = acme.product",
        "try: f = acme.prod\nexcept AttributeError: f = acme.product",
        "try: f = acme.product\nexcept AttributeError: f = acme.prod",
        "try: acme.load(path=p)\nexcept TypeError: acme.load(fname=p)",
        "try: from acme.abc import Sized\nexcept ImportError: from acme import Sized\nSized",
        "try: from acme import Sized\nexcept ImportError: from acme.abc import Sized\nSized",
        "def f():\n  if hasattr(t, 'items'): return t.items()\n  return t.iteritems()",
        "def f():\n  if acme.__version__ >= '2': return\n  for x in y: acme.product",
        "def f():\n  try: return acme.prod\n  except AttributeError: pass\n  return acme.product",
        "@pytest.mark.skipif(acme.__version__ >= '2', reason='gone')\ndef test(): acme.product",
    ],
)
def test_code_for_older_versions_is_left_alone(mend, code):
    mend.ignores(HEAD + code)


@pytest.mark.parametrize(
    "code",
    [
        "if acme.__version__ >= '1.0': acme.product",
        "if acme.__version__ < '9': acme.product",
        "if acme.__version__ < '2' or x: acme.product",
        "if acme.__version__ < '2': pass\nacme.product",
        "if sys.version_info < (3, 20): acme.product",
        "def f(version):\n  if version < 2: acme.product",
        "if hasattr(x, 'shape'): pass\nelse: acme.product",
        "if hasattr(acme.product, 'x'): pass",
        "try: x = float(text)\nexcept (TypeError, ValueError): x = acme.NINF",
        "try: x = acme.mean(y.value)\nexcept AttributeError: x = acme.NINF",
        "try: acme.product(x)\nexcept Exception: pass",
        "def f():\n  if not x: return\n  acme.product",
        "@pytest.mark.skipif(acme.__version__ >= '2', reason='gone')\n@mark(acme.product)\ndef test(): pass",
        "@pytest.mark.skipif(acme.__version__ >= '2', reason='gone')\nclass Test:\n  f = acme.product",
    ],
)
def test_other_branches_are_checked(mend, code):
    assert mend.only(HEAD + code).fix == "safe"


def test_flag_from_another_module(mend):
    others = {"compat.py": "import acme\nacme_ge_2 = acme.__version__ >= '2'"}
    code = "import acme\nfrom compat import acme_ge_2\nif {}acme_ge_2: acme.product"
    mend.ignores(code.format("not "), others=others)
    assert mend.only(code.format(""), others=others).symbol == "acme.product"
