"""Right code for Python 3.12 and later is read on 3.11 too, or else named."""

import sys

import pytest
from loaded import loaded
from tiny_handout import Handout

from seqcheck.source.newer_python import OLDEST, in_older_syntax, newer_features


@pytest.mark.parametrize(
    ("code", "value"),
    [
        ('y = f"B-{d["k"]}"', "B-v"),
        ('y = f"{"\\n".join("ab")!r:>{d["n"]}} {{#}}"', " 'a\\nb' {#}"),
        ('y = ("a"  # One.\n f"{f"{d["k"]}"}" "{c}").upper()', "AV{C}"),
        ('y = f"{d["n"] != 2 = }\\N{BULLET}"', 'd["n"] != 2 = True•'),
        ("y = f'{d[\n'k'  # It's here.\n]}'", "v"),
        ('y = rf"\\d{"#"}"', "\\d#"),
        ("def same[T: list[int], *Ts](x: T) -> T:\n    return x\ny = same(1)", 1),
        ("class Box[\n    T,\n](list):\n    def first(self) -> T: ...\ny = Box('a')", ["a"]),
        ("type Pair[T] = tuple[\n    T, Later]\ndef f(x: Pair[int] | None): return x\ny = f(2)", 2),
        ("try:\n    d[1]\nexcept ValueError, KeyError:\n    y = 3", 3),
        ("def f(x: List[Span]) -> 'A' | None:\n    return x\nz: Dict = {}\ny = f(4)", 4),
        ("from dataclasses import dataclass\n@dataclass\nclass P:\n    x: Undefined\ny = P(5).x", 5),
        ("from itertools import batched\nimport math\ny = [math.sumprod(p, p) for p in batched([1, 2, 3], 2)]", [5, 9]),
    ],
)
def test_it_runs_as_it_would_there_and_keeps_its_lines(code, value):
    with loaded("last", f"d = {{'k': 'v', 'n': 7}}\ndef broken(:\n    pass\n{code}\ndef last():\n    return y\n"):
        last = sys.modules["work"].last
        assert (last(), last.__code__.co_firstlineno) == (value, 5 + code.count("\n"))


@pytest.mark.parametrize(
    "text",
    ["f'{x!r:>{n}}' 'a'", "'def f[T](): except A, B:'", "type = 3\ntype(x)", 'f"{x"\nf"{}"\n"open', "print 'a' # f\"{"],
)
def test_anything_else_stays_as_it_is(text):
    assert in_older_syntax(text) == text


def test_what_cannot_be_read_is_named_with_its_line():
    text = '# math.fma\nfrom typing import (\n    Any, TypeIs)\nx = t"{a}"\nnot_t = "math.fma"\nmap(f, a, b, strict=True)\n'
    assert [feature[:2] for feature in newer_features(text, OLDEST)] == [
        (3, "typing.TypeIs"),
        (4, "a t-string"),
        (6, "map with strict="),
    ]
    assert [feature.line for feature in newer_features(text, (3, 13))] == [4, 6]


def test_the_local_check_warns_of_it(tmp_path):
    handout = Handout(tmp_path)
    handout.solve(negate="def negate(x):\n    import math\n    return -x if x < 10**9 else math.fma(x, -1, 0)\n")
    done = handout.check()
    assert done.returncode == 0
    assert "math.fma is new in Python 3.13, which grading may not have" in " ".join(done.stdout.split())
