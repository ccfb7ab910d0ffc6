import pytest


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("from acme import product\nproduct(x)\n", "from acme import prod\nprod(x)\n"),
        ("from acme import product as p\np(x)\n", "from acme import prod as p\np(x)\n"),
        ("from acme import prod, product\nproduct(x)\n", "from acme import prod\nprod(x)\n"),
        ("from acme import product\nprod = product(x)\n", "from acme import prod as product\nprod = product(x)\n"),
        ("from acme import alltrue, mean\nalltrue(x)\n", "from acme import all as alltrue, mean\nalltrue(x)\n"),
        (
            "from acme import product\n__all__ = ['product']\n",
            "from acme import prod as product\n__all__ = ['product']\n",
        ),
        ("from acme import float, mean\nfloat(x)\n", "from acme import mean\nfloat(x)\n"),
        ("from acme import unicode\nunicode(x)\n", "str(x)\n"),
        ("from acme import unicode  # why\nunicode(x)\n", "# why\nstr(x)\n"),
        ("def f():\n    from acme import float\n", "def f():\n    pass\n"),
        ("from acme import product\nclass A:\n    product = 1\n", "from acme import prod\nclass A:\n    product = 1\n"),
        ("from acme import product  # noqa: F401\n", "from acme import prod as product  # noqa: F401\n"),
        ("from acme import dead  # noqa\n", "from acme import dead  # noqa\n"),
        (
            "from acme import product\neval('2 * product(x)')\n",
            "from acme import prod as product\neval('2 * product(x)')\n",
        ),
        (
            "def f():\n    global product\n    from acme import product\nproduct(x)\n",
            "def f():\n    global product\n    from acme import prod as product\nproduct(x)\n",
        ),
        (
            "from acme import product\nfrom x import *\nproduct\n",
            "from acme import prod as product\nfrom x import *\nproduct\n",
        ),
        (
            "import acme\ndef f():\n    acme.math.pi\n    import math\n",
            "import acme\nimport math as math_module\ndef f():\n    math_module.pi\n    import math\n",
        ),
        ("import acme\na = acme\na.product\n", "import acme\na = acme\na.prod\n"),
        (
            "import pytest\nacme = pytest.importorskip('acme')\nacme.product\n",
            "import pytest\nacme = pytest.importorskip('acme')\nacme.prod\n",
        ),
        ("from acme import math\nmath.pi\n", "import math\nmath.pi\n"),
        ("from acme import NINF\nx = NINF\n", "from acme import inf\nx = -inf\n"),
        ("from acme import dead, mean\n", "from acme import mean\n"),
        ("from acme import dead\ndead()\n", "from acme import dead\ndead()\n"),
        (
            "try:\n    from acme import dead\nexcept E:\n    pass\n",
            "try:\n    from acme import dead\nexcept E:\n    pass\n",
        ),
        ("from acme import scalar, mean\nscalar(x)\n", "from acme import mean\nx.item()\n"),
        (
            "from acme import mean, Mapping, Sized  # noqa\nclass A(Sized, Mapping): pass\n",
            "from acme import mean  # noqa\nfrom acme.abc import Mapping, Sized\nclass A(Sized, Mapping): pass\n",
        ),
        (
            "from acme import (\n    Sized,  # s\n    mean,\n    Oops,\n)\n",
            "from acme import (\n    # s\n    mean,\n)\nfrom acme.errors import Oops\nfrom acme.abc import Sized\n",
        ),
        ("from acme import Sized; x = Sized\n", "from acme.abc import Sized; x = Sized\n"),
        ("if x: from acme import Sized, mean\n", "if x: from acme import mean; from acme.abc import Sized\n"),
        ("from acme.legacy import smooth, blur\n", "from acme.tools import smooth, blur\n"),
        ("from acme.legacy import smooth, odd\n", "from acme.legacy import odd\nfrom acme.tools import smooth\n"),
        ("import acme.legacy as old\nold.blur(x)\n", "import acme.tools as old\nold.blur(x)\n"),
        ("import acme.legacy\nacme.legacy.blur(acme.mean)\n", "import acme.tools\nacme.tools.blur(acme.mean)\n"),
        ("from acme.legacy.fromold import x\n", "from acme.tools.fromold import x\n"),
        ("from acme import legacy\nlegacy.blur(x)\n", "from acme import tools\ntools.blur(x)\n"),
        ("import acme\nacme.legacy.blur(x)\n", "import acme\nimport acme.tools\nacme.tools.blur(x)\n"),
        ("import acme as a\na.upper(x)\n", "import acme as a\na.text.upper(x)\n"),
        ("from acme import soften\nsoften(x)\n", "from acme.tools import blur\nblur(x)\n"),
        ("from acme import *\nsoften(x)\n", "from acme import *\nimport acme\nacme.maths.blur(x)\n"),
        ("import acme as a\nraise a.Oops\n", "import acme as a\nfrom acme.errors import Oops\nraise Oops\n"),
        ("import acme\r\nacme.math.pi, acme.math.e", "import acme\r\nimport math\r\nmath.pi, math.e"),
        ("import acme\nmath = acme.math.pi\n", "import acme\nimport math as math_module\nmath = math_module.pi\n"),
        ("def f():\n\timport acme\n\tacme.math.pi\n", "def f():\n\timport acme\n\timport math\n\tmath.pi\n"),
        ("import acme\nacme.math.pi\nimport math\n", "import acme\nimport math\nmath.pi\nimport math\n"),
        ("import acme\ndef f(float): acme.float\n", "import acme\nimport builtins\ndef f(float): builtins.float\n"),
        ("from acme import *\nproduct(x)\n", "from acme import *\nimport acme\nacme.prod(x)\n"),
        (
            "from acme import Table\nx = Table().append(Table())\n",
            "from acme import Table, concat\nx = concat([Table(), Table()])\n",
        ),
    ],
)
def test_rewrites(mend, before, after):
    mend.rewrites(before, after)


def test_new_import_goes_below_the_header(mend):
    head = '#!/bin/python\n"""Doc."""\n'
    body = "@wrap\ndef f(tbl, other_tbl):\n    return {}\n"
    before, after = body.format("tbl.append(other_tbl)"), body.format("acme.concat([tbl, other_tbl])")
    mend.rewrites(head + before, f"{head}import acme\n{after}", unsafe=True)
    head += "from __future__ import annotations\n"
    mend.rewrites(head + before, f"{head}import acme\n{after}", unsafe=True)


def test_import_for_type_checking_is_not_there_at_run_time(mend):
    code = "import typing\nif typing.TYPE_CHECKING:\n    import acme\ndef f(a: 'acme.Table'):\n{}    return {}\n"
    mend.rewrites(code.format("", "a.append(a)"), code.format("    import acme\n", "acme.concat([a, a])"))


def test_optional_import_stays_optional(mend):
    code = "try:\n    import acme as a\n{}except ImportError:\n    a = None\ndef f(t: a.Table):\n    return {}\n"
    mend.rewrites(code.format("", "t.append(t)"), code.format("", "a.concat([t, t])"))
    mend.rewrites(code.format("", "a.Oops"), code.format("    from acme.errors import Oops\n", "Oops"))


def test_name_that_another_module_imports_stays(mend):
    others = {"user.py": "from main import product"}
    mend.rewrites("from acme import product\nproduct\n", "from acme import prod as product\nproduct\n", others=others)
    mend.ignores("from user import product\nproduct(x)\n", others={"user.py": "from acme import product"})


def test_star_imports_do_not_capture_a_new_name(mend):
    others = {"user.py": "prod = 1\nfrom main import *"}
    mend.rewrites("from acme import product\nproduct\n", "from acme import prod as product\nproduct\n", others=others)
    code, others = "import acme\n{}from mine import *\n{}(x)\n", {"mine.py": "def float(x): pass"}
    mend.rewrites(code.format("", "acme.float"), code.format("import builtins\n", "builtins.float"), others=others)


def test_suppressed_use_keeps_its_import(mend):
    code = "from acme import product\nproduct(x)  # codemend: ignore\n"
    mend.rewrites(code, code)


def test_own_module_of_the_same_name_is_not_the_library(mend):
    mend.ignores("import acme\nfrom acme import product\nacme.product\n", others={"acme.py": "product = 1"})


def test_module_taken_from_another_of_the_project(mend):
    others = {"shared.py": "import acme"}
    mend.rewrites("from shared import acme\nacme.product\n", "from shared import acme\nacme.prod\n", others=others)
