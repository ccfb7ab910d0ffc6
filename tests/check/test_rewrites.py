import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

HEAD = "import acme\nt = acme.Table()\nu = acme.Table()\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("acme.product(x)", "acme.prod(x)"),
        ("f = acme . product", "f = acme . prod"),
        ("acme.float(x)", "float(x)"),
        ("acme.NINF ** 2, acme.NINF.real, 1 - acme.NINF", "(-acme.inf) ** 2, (-acme.inf).real, 1 - -acme.inf"),
        ("(t\n  .iteritems())", "(t\n  .items())"),
        ("t.week + 1", "t.calendar().week + 1"),
        ("acme.Table.iteritems(t)", "acme.Table.items(t)"),
        ("acme.core.Table.iteritems", "acme.core.Table.items"),
        ("acme.load(fname=fname)  # cached", "acme.load(path=fname)  # cached"),
        ("acme.load(limit=1, fname = (p), **more)", "acme.load(limit=1, path = (p), **more)"),
        ("acme.load(p, mangle=True)", "acme.load(p)"),
        ("acme.load(mangle=True, limit=(1))", "acme.load(limit=(1))"),
        ("acme.load(mangle=True,)", "acme.load()"),
        ("acme.load(\n    p,  # here\n    mangle=True,\n)", "acme.load(\n    p,  # here\n)"),
        ("acme.load(\n    p,\n    mangle=True,\n    limit=1,\n)", "acme.load(\n    p,\n    limit=1,\n)"),
        ("acme.load(p, m, True, 5)", "acme.load(p, m, limit=5)"),
        ("acme.load(p, 'rb')", "acme.load(p, 'binary')"),
        ('acme.load(p, mode="rb")', 'acme.load(p, mode="binary")'),
        ("acme.load(fname=p, mode='rb', mangle=True)", "acme.load(path=p, mode='binary')"),
        ("t.drop('a', 1)", "t.drop('a', axis=1)"),
        ("t.drop(('a'), (1), True)", "t.drop(('a'), axis=(1), inplace=True)"),
        ("t.total(level=0)", "t.groups(level=0).total()"),
        ("t.total(1, level='a')", "t.groups(level='a').total(axis=1)"),
        ("x = t.append(u)", "x = acme.concat([t, u])"),
        ("x = t.append(u, True)", "x = acme.concat([t, u], renumber=True)"),
        ("x = t.append(renumber=True, other=u)", "x = acme.concat([t, u], renumber=True)"),
        ("x = t.append(u).append(t)", "x = acme.concat([acme.concat([t, u]), t])"),
        ("x = t.append([u, u])", "x = acme.concat([t, *[u, u]])"),
        ("x = t.append(  # why\n    u,  # how\n)", "x = acme.concat(  # why\n    [t, u],  # how\n)"),
        ("acme.scalar(x for x in y)", "(x for x in y).item()"),
        ("acme.add_up(f(x) for x in y)", "sum(f(x) for x in y)"),
        ("acme.scalar(a + b), acme.scalar(1)", "(a + b).item(), (1).item()"),
        ("acme.scalar(a\n  .b)", "(a\n  .b).item()"),
        ("acme.between(1, n or 2)", "acme.span((n or 2) + 1, 1)"),
        ("2 / acme.square(a - b)", "2 / ((a - b) * (a - b))"),
        ("t['a'].replace('[$]', '')", "t['a'].replace('[$]', '', regex=True)"),
        ("r = '[$]'\nt['a'].replace(r, '')", "r = '[$]'\nt['a'].replace(r, '', regex=True)"),
        ("acme.dates(d, '12H'), acme.dates(freq='H')", "acme.dates(d, '12h'), acme.dates(freq='h')"),
        ("t.agg({'a': [acme.mean, acme.mean]})", "t.agg({'a': ['mean', 'mean']})"),
        ("t.tidy(inplace=True)", "t = t.tidy()"),
        ("acme.options.mode.loose = a or b", "acme.options.mode.strict = not (a or b)"),
        ("t.put('a', 1)", "t['a'] = 1"),
        ("t['a'].fill(0, inplace=True)", "t['a'] = t['a'].fill(0)"),
        ("t.title = 'a', 'b'", "t.set_title(('a', 'b'))"),
        ("t['a'][:, None]", "t['a'].array()[:, None]"),
        ("p = acme.Plot()\np[k] = p[j]", "p = acme.Plot()\np.put(k, p[j])"),
        ("acme.options['old.key'] = 1", "acme.options['new.key'] = 1"),
        ("for k in t.groups(['a']): pass", "for k in t.groups('a'): pass"),
        ("class A(acme.Base): pass", "class A(acme.NewBase): pass"),
        ("f'{acme.product(x)!r:>5} acme.product'", "f'{acme.prod(x)!r:>5} acme.product'"),
        ("é = ['🌧', acme.product]", "é = ['🌧', acme.prod]"),
        ("read = acme.load\nread(fname=p)", "read = acme.load\nread(path=p)"),
        ("class T(acme.Table): pass\nT(fast=1)", "class T(acme.Table): pass\nT(quick=1)"),
        (
            "class T(acme.Table):\n  def __init__(s): super().__init__(fast=1); acme.Table.__init__(s, fast=2)",
            "class T(acme.Table):\n  def __init__(s): super().__init__(quick=1); acme.Table.__init__(s, quick=2)",
        ),
        ("@wrap(acme.product)\ndef f(a=acme.product): pass", "@wrap(acme.prod)\ndef f(a=acme.prod): pass"),
    ],
)
def test_rewrites(mend, before, after):
    mend.rewrites(HEAD + before, HEAD + after)


@pytest.mark.parametrize(
    "code",
    [
        "acme.load(p)",
        "acme.load(p, mangle=False)",
        "acme.load(p, mangle=1)",
        "acme.load(*p, 'rb')",
        "t.drop('a'), t.drop('a', axis=1)",
        "t['a'].replace('x', ''), t['a'].replace('[$]', '', regex=False), t['a'].replace('[$]', **more)",
        "acme.dates(freq='BH')",
        "x = t.groups(['a'])\nfor k in t.groups(['a', 'b']): pass",
        "x = acme.Base()",
        "print(t.title)",
        "t['a'][:, 0], t[:, None]",
        "c = t['a']\nc.fill(0, inplace=True)",
        "'acme.product'  # acme.product",
        "t._inner.iteritems()",
        "class A:\n    class Meta:\n        sort_by = 1",
        "setattr(acme, 'product', f)\nacme.product",
        "t['week'] = 1\nt.week.plot()",
        "t.iteritems = f",
        "acme.bool",
        "acme.product = acme.prod\nacme.product(x)",
        "acme.product(x)  # codemend: ignore",
        "acme.load(  # codemend: ignore[acme.load]\n  fname=p)",
        "acme.load(mode='rb')  # noqa # codemend: ignore[other, acme.load(mode=\"rb\")]",
        "# codemend: ignore-file\nacme.product",
    ],
)
def test_leaves_alone(mend, code):
    mend.ignores(HEAD + code)


@pytest.mark.parametrize(
    ("code", "why"),
    [
        ("x = t.append({'a': 1})", None),
        ("x = t.append(other)", None),
        ("B = acme.Base\nclass A(B):\n    sort_by = 1\n    class Meta:\n        sort_by = 1", None),
        ("len(acme.Plot()), len(t)", None),
        ("[x for x in acme.Plot()]", None),
        ("p = acme.Plot()\nif p is None or (t and not p): pass", None),
        ("acme.load(fname=p, path=q)", "already passes"),
        ("acme.load(p, fname=q)", "already passes"),
        ("acme.load(p,\n  mangle=True,  # needed\n  limit=1)", "comment"),
        ("acme.square(next(it))", "twice"),
        ("mode = 'rb'\nacme.load(p, mode)", "set elsewhere"),
        ("f'{acme.product=}'", "f-string"),
        ("x = t.put('a', 1)", "result is used"),
        ("x = acme.Table.append(t, u)", "through its class"),
        ("def f(x: acme.Table): x.tidy(inplace=True)", "others who hold it"),
        ("match x:\n  case acme.float: pass", "pattern"),
        ("del acme.product", "deleted"),
        ("class T(acme.Table):\n  def f(self): return super().append(t)", "super()"),
        ("t.week = 1", "assigned"),
        ("acme.legacy.odd(x)", "has no `odd`"),
        ("class T(acme.Table):\n  def items(self): return self.iteritems()", "its own `items`"),
    ],
)
def test_reports_without_a_fix(mend, code, why):
    finding = mend.only(HEAD + code)
    assert finding.fix is None
    assert why in finding.doubts[0] if why else not finding.doubts


@pytest.mark.parametrize(
    ("code", "why"),
    [
        ("acme.hunch", "not been verified"),
        ("acme.ignore(log())", "dropped"),
        ("acme.between(first(), second())", "another order"),
        ("x = t.append(u, **more)", "further arguments"),
        ("with pytest.warns(Warning):\n  acme.product(x)", "expects a warning"),
        ("class A: pass\ndef f():\n  global acme\n  acme = A()\nacme.product", "other types"),
        ("with Case().assertRaises(AttributeError):\n  acme.product", "expects"),
        ("with mock.patch('acme.product'):\n  acme.product(x)", "patches"),
        ("t.a.iteritems()", "other types"),
    ],
)
def test_unsafe_fix_says_why(mend, code, why):
    finding = mend.only(HEAD + code)
    assert finding.fix == "unsafe"
    assert why in finding.doubts[0]


def test_target_decides_the_report_and_floor_the_fix(mend):
    code = HEAD + "t.applymap(f)"
    mend.ignores(code, target="1.8")
    assert mend.only(code, target="1.9").fix is None
    assert mend.only(code, target="2.0", floor="1.0").fix == "unsafe"
    assert mend.only(code, target="2.0rc1").fix == "safe"
    assert mend.only(HEAD + "acme.bool", target="1.9").message == "`acme.bool` was removed in acme 1.4"


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("acme.product(x)", "product"),
        ("acme.load(fname=p)", "fname"),
        ("acme.load(p, mode='rb')", "'rb'"),
        ("t.drop('a', 1)", "1"),
        ("x = t.append(u)", "append"),
        ("t['a'].replace('[$]', '')", "replace"),
        ("f'''\n{x}\n {acme.product}''' 'more'", "product"),
    ],
)
def test_finding_points_at_what_is_deprecated(mend, code, text):
    finding = mend.only(HEAD + code)
    assert (HEAD + code)[finding.start : finding.end] == text


def test_select_and_ignore_take_whole_names(mend):
    code = HEAD + "acme.product, acme.load(fname=p)"
    assert mend.only(code, select=["acme.load"]).symbol == "acme.load(fname)"
    assert mend.only(code, ignore=["acme.load", "acme.prod"]).symbol == "acme.product"


def test_directive_in_a_string_is_text(mend):
    assert mend.only(HEAD + "acme.product('# codemend: ignore')").symbol == "acme.product"


GAPS = st.sampled_from(["", " ", "\n  ", "  # a, (b\n  "])


@settings(derandomize=True, max_examples=150, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    st.permutations(["fname=p", "mangle=True", "mode=('rb')", "limit=(1, 2)"]), st.lists(GAPS, min_size=5, max_size=5)
)
def test_any_layout_keeps_its_comments_and_its_meaning(mend, arguments, gaps):
    class Acme:
        load = staticmethod(dict)

    call = f"acme.load({gaps[4]}" + "".join(f"{a},{gap}" for a, gap in zip(arguments, gaps, strict=False)) + ")"
    fixed = mend.fixed(f"import acme\n{call}").removeprefix("import acme\n")
    passed = eval(fixed, {"acme": Acme, "p": "file"})
    assert fixed.count("#") == call.count("#")
    assert passed.pop("mangle", False) is False or "#" in call
    assert passed == {"path": "file", "mode": "binary", "limit": (1, 2)}


def test_setting_that_changes_the_replacement_makes_the_fix_unsafe(mend):
    code = "import acme\nacme.plain_dump(x)\n"
    assert mend.only(code, others={"models.py": "by_name = True"}).fix == "safe"
    assert mend.only(code, others={"models.py": "by_nickname = True"}).fix == "unsafe"
    assert mend.only(f"{code}by_nickname = True\n").fix == "unsafe"
