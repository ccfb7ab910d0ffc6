import pytest

HEAD = "import acme\nfrom typing import Optional\n"


@pytest.mark.parametrize(
    "code",
    [
        "acme.load(p).clean().iteritems()",
        "acme.load(p)['a'].iteritems()",
        "acme.load(p)[['a']].iteritems()",
        "(2 * acme.load(p)).iteritems()",
        "n, x = 1, acme.load(p)\nx.iteritems()",
        "*_, x = 1, 2, acme.load(p)\nx.iteritems()",
        "for name, x in acme.load(p).items(): x.iteritems()",
        "for n, x in enumerate([acme.load(p) for p in ps]): x.iteritems()",
        "xs = []\nxs.append(acme.load(p))\n[x.iteritems() for x in xs]",
        "xs = {}\nxs[k] = acme.load(p)\nfor k, x in xs.items(): x.iteritems()",
        "with acme.load(p) as x: x.iteritems()",
        "x = []\nx = acme.load(p)\nx.iteritems()",
        "x = None\nif c: x = acme.load(p)\nx.iteritems()",
        "x = acme.load(p)\nwhile c: x = x.clean()\nx.iteritems()",
        "if (x := acme.load(p)): x.iteritems()",
        "def f(x: Optional['acme.Table']): x.iteritems()",
        "def f(xs: list[acme.Table | acme.Column]): xs[0].iteritems()",
        "def f(x):\n  if isinstance(x, acme.Table): x.iteritems()",
        "def f(x):\n  if not isinstance(x, acme.Table): x = acme.Table(x)\n  x.iteritems()",
        "def f(x):\n  if not isinstance(x, acme.Table): raise E\n  x.iteritems()",
        "def f(): return g()\ndef g(): return acme.load(p)\nf().iteritems()",
        "def f():\n  yield acme.load(p)\nfor x in f(): x.iteritems()",
        "x = None\ndef f():\n  global x\n  x = acme.load(p)\ndef g(): x.iteritems()",
        "class A:\n  def __init__(self): self.x = acme.load(p)\n  def f(self): self.x.iteritems()",
        "class A:\n  def __init__(self): self.x = acme.load(p)\nclass B(A): pass\nB().x.iteritems()",
        "class A:\n  @property\n  def x(self): return acme.load(p)\nA().x.iteritems()",
        "class A(acme.Table):\n  def f(self): self.iteritems()",
        "class A(acme.Table):\n  def iteritems(self): return super().iteritems()",
        "x = acme.load(p)\n" + "x = x.clean()\n" * 3000 + "x.iteritems()",
        "acme.load(p)" + ".clean()" * 300 + ".iteritems()",
    ],
    ids=lambda code: code[:70],
)
def test_type_follows_from_the_code(mend, code):
    finding = mend.only(HEAD + code)
    assert (finding.evidence, finding.fix) == ("code", "safe")


@pytest.mark.parametrize(
    ("code", "evidence"),
    [
        ("x = acme.load(p) if c else unknown\nx.iteritems()", "inference"),
        ("_, xs = acme.plots(2)\nxs[0].w_axis", "inference"),
        ("@cached\ndef f(): return acme.load(p)\nf().iteritems()", "inference"),
        ('def f(x):\n  """\n  x : Table, optional\n  """\n  x.iteritems()', "docstring"),
        ('def f(x):\n  """Args:\n    x (acme.Column): One.\n  """\n  x.iteritems()', "docstring"),
        ('def f(xs):\n  """:type xs: list of Table"""\n  xs[0].iteritems()', "docstring"),
        ("def f(x): x.iteritems()\nf(acme.load(p))", "caller"),
        ("class A:\n  def __init__(s, x): s.x = x\n  def f(s): s.x.iteritems()\nA(x=acme.load(p))", "caller"),
        ("@pytest.fixture\ndef x(): return acme.load(p)\ndef test(x): x.iteritems()", "caller"),
        ("@pytest.mark.parametrize('n, x', [(1, acme.load(p))])\ndef test(n, x): x.iteritems()", "caller"),
        ("def f(x): x.clean().iteritems()", "usage"),
        ("def f(x): x.drop('a', 1)", "usage"),
        ("def f(x): x.to_wide(); x.iteritems()", "usage"),
        ("def f(x): x.save(line_end='')", "usage"),
        ("def f(raw_tbl): raw_tbl['a'].iteritems()", "name"),
    ],
)
def test_weaker_evidence_is_named_and_never_safe(mend, code, evidence):
    finding = mend.only(HEAD + code)
    assert (finding.evidence, finding.fix) == (evidence, "unsafe")


@pytest.mark.parametrize(
    "code",
    [
        "def f(acme): acme.product",
        "[acme.product for acme in xs]",
        "lambda acme: acme.product",
        "def f():\n  acme.product\n  acme = 1",
        "class A:\n  acme = 1\n  x = acme.product",
        "try: f()\nexcept E as acme: acme.product",
        "match x:\n  case [acme]: acme.product",
        "tbl = []\ntbl.append(acme.load(p))",
        "def f(tbl): tbl.append(1)",
        "def f(tbl): return tbl.append",
        "x = acme.load(p)\nx = []\ny = x.append",
        "def f(x): x.iteritems()",
        "def f(tbl): tbl.iteritems()\nclass A:\n  def iteritems(self): pass\nf(A())",
        "def f(tbl: dict): tbl.iteritems()",
        "def f(tbl): tbl.setdefault(1); tbl.iteritems()",
        "import other\ntbl = other.load()\ntbl.drop('a', 'b')",
        "class A(acme.Table):\n  def iteritems(self): pass\nA().iteritems()",
        "class A:\n  def iteritems(self): pass\nx = A() if c else acme.load(p)\nx.iteritems()",
        "def f(x): x.to_wide(); x.iteritems()\nclass A:\n  def iteritems(self): pass",
        "def f(x): x.to_wide(); x.iteritems(); x.coordinates",
        "def f(tbl): tbl.show(); tbl.drop('a', 'b')",
        "def f(tbl): tbl.drop('a', 'b').show()",
        "import other\ndef f(tbl): tbl.drop('a', 'b')\nf(other.load())",
        "import six\nsix.iteritems(x)",
    ],
)
def test_look_alikes_are_left_alone(mend, code):
    mend.ignores(HEAD + code)


def test_loop_that_changes_the_type_is_not_safe(mend):
    code = "x = acme.load(p)\nwhile c:\n  x.as_plain_matrix()\n  y = x.clean()\n  x = y.unknown()"
    assert mend.only(HEAD + code).fix == "unsafe"


def test_types_cross_files(mend):
    others = {
        "store/__init__.py": "from .io import read, Base",
        "store/io.py": "import acme\ndef read(): return acme.load(p)\nclass Base(acme.Table): pass",
        "job.py": "import acme, main\nmain.show(acme.load(p))",
    }
    assert mend.only("import store\nstore.read().iteritems()", others=others).fix == "safe"
    assert mend.only("from store import *\nclass A(Base):\n  def f(s): s.iteritems()", others=others).fix == "safe"
    assert mend.only("def show(x): x.iteritems()", others=others).evidence == "caller"


def test_modules_that_import_each_other_do_not_hang(mend):
    others = {"a.py": "from b import *\nfrom b import x", "b.py": "from a import *\nfrom a import x"}
    mend.ignores("from a import *\nx.iteritems(), y.iteritems()\nclass A(A): pass\nA().iteritems()", others=others)


def test_quoted_name_hides_a_member_only_where_items_are_attributes(mend):
    mend.ignores("import acme\nacme.Table().week\nprint('week')")
    assert mend.only("import acme\nacme.Plot3D().w_axis\nprint('w_axis')").symbol == "acme.Plot3D.w_axis"


RECORDS = "import acme\nclass Plain(acme.BaseRecord): pass\n"
OVERRIDING = RECORDS + "class Own(Plain):\n  def json(self): return 1\n"


@pytest.mark.parametrize("value", ["Plain()", "Plain.read_row(x)"])
def test_everyday_member_of_a_base_class_is_found_through_another_file(mend, value):
    code = f"from models import Plain\n{value}.json()\nresponse.json()\n"
    mend.rewrites(code, code.replace(").json", ").to_json", 1), others={"models.py": RECORDS})


def test_inherited_constructor_makes_the_subclass(mend):
    mend.ignores("from models import Own\nOwn.read_row(x).json()", others={"models.py": OVERRIDING})


def test_method_that_some_subclass_overrides_needs_review(mend):
    code = "from models import Plain\ndef f(record: Plain): record.json()"
    assert mend.only(code, others={"models.py": OVERRIDING}).fix == "unsafe"
    assert mend.only(code, others={"models.py": RECORDS}).fix == "safe"


def test_everyday_member_follows_an_import(mend):
    others = {"data.py": "import acme\nsales = acme.Table()\nnotes = {}"}
    assert mend.only("import acme\nfrom data import sales\nsales.title = x", others=others).fix == "safe"
    mend.ignores("import acme\nfrom data import notes\nnotes.title = x", others=others)


def test_member_that_a_dict_has_too_is_found_without_the_library_imported(mend):
    others = {"data.py": "import acme\ndef connect(): return acme.Table()"}
    code = "from data import connect\ntbl = connect()\ntbl.rows().get(1)\nsettings.get(1)"
    assert mend.only(code, others=others).symbol == "acme.Rows.get"


@pytest.mark.parametrize(
    ("other", "fix"),
    [
        ("class Q(P):\n  def iteritems(self): pass", "unsafe"),
        ("class Q(P):\n  def other(self): pass", "safe"),
        ("class Unrelated:\n  def iteritems(self): pass", "safe"),
    ],
)
@pytest.mark.parametrize("use", ["  def f(self): self.iteritems()", "  pass\ndef f(t: acme.Table): t.iteritems()"])
def test_only_a_subclass_s_override_raises_a_doubt(mend, use, other, fix):
    code = f"import acme\nclass P(acme.Table):\n{use}\n"
    assert mend.only(code + other).fix == fix
    assert mend.only(code, others={"q.py": f"from main import P\n{other}"}).fix == fix
