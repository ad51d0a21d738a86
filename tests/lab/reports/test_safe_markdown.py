"""Students' Markdown and TeX as HTML."""

import re
from xml.etree import ElementTree

import pytest

from seqlab.reports.safe_markdown import render

TAG = "<img src=x onerror=alert(1)>"


def parsed(text, **options):
    closed = re.sub(r"<((?:br|hr|img)\b[^>]*)>", r"<\1/>", render(text, **options)).replace("&nbsp;", " ")
    return ElementTree.fromstring(f"<div>{closed}</div>")


@pytest.mark.parametrize(
    "text",
    [
        f"</div></script>{TAG}",
        "[a](javascript:alert(1)) ![b](x.png) <file:///x>\n\n[c]: x.png",
        rf"$\text{{{TAG}}}$ $\operatorname{{{TAG}}}$ $\text{{&lt;img src=x&gt;}}$",
        r"$\href{javascript:alert(1)}{x}$ $\style{position:fixed}{x}$ $\color{white}x$ $\phantom{x}$ $\hspace{9999em}$",
        rf'$\unicode{{3C}}img$ $\begin{{array}}{{" onclick="x}}a\end{{array}}$ \[x\] ({TAG})',
        f"$$\n\\frac{{{TAG}\n$$ (a)",
        r"$\def\a{\a\a}\a$ $\newcommand{\b}{\b\b}\b$",
        "$" + "{" * 900 + "x" + "}" * 900 + "$",
        TAG * 1000,
    ],
    ids=range(9),
)
def test_nothing_runs_or_is_fetched_or_hidden(text):
    elements = list(parsed(text).iter())
    assert not {element.tag for element in elements} & {"img", "script", "a", "mphantom"}
    assert {name for element in elements for name in element.attrib} <= {"display", "class", "columnalign", "stretchy"}


@pytest.mark.parametrize("text", [r"$\frac{a}{b}$", r"$$\frac a b$$", r"\(\frac{a}{b}\)", r"\[\frac{a}{b}\]", "\\begin{align}\nx &= \\frac{a}{b}\n\\end{align}"])  # fmt: skip
def test_formulas(text):
    assert ["".join(part.itertext()) for part in parsed(text).find(".//mfrac")] == ["a", "b"]


@pytest.mark.parametrize(
    "text", ["It costs $5 or $6.", "T*K*K or K**2 * T**1", "Words become <unk> &amp; so on", "[0, 1](half open)"]
)
def test_plain_words_are_not_lost(text):
    assert "".join(parsed(text).itertext()).strip() == text


@pytest.mark.parametrize(
    ("text", "kept", "tag"),
    [
        (r"$F_1 = 80% \text{ lower}$", "80%lower", "math"),
        ("$$\nx = 5 % of all\n$$", "5%ofall", "math"),
        (r"$\arg\max_y s(y) \nonumber$", "argmaxys(y)", "math"),
        (r"$\mine{x} + 1$", r"\mine{x}+1", "code"),
        ("| a | b |\n|--|--|\n| $P(w|t)$ | `x|y` |\n| $5 | $6 |", "P(w|t)x|y$5$6", "table"),
        ("| a | b |\n|--|--|\n| P(w|t) | the last |", "P(w|t)|thelast", "pre"),
        ("> | a |\n> |--|\n> | b | dropped |", "dropped", "pre"),
        ("```Yes\ncode\n```", "Yes", "pre"),
        ("```this is my answer\ncode\n```", "thisismyanswer", "pre"),
        ("\\begin{align}\nx\n\\end{align} and so on", "andsoon", "*"),
        ("$$x$$ and so on", "andsoon", "math"),
        ("\\[x\\] and so on", "andsoon", "*"),
        ("So \\[x^2\\] holds", "Sox2holds", "math"),
        ("So\n$$\nx^2\n$$\nholds", "Sox2holds", "math"),
        ("So\n\\begin{align*}\nx^2\n\\end{align*}\nholds", "Sox2holds", "math"),
    ],
)
def test_all_that_was_typed_is_shown(text, kept, tag):
    page = parsed(text)
    assert kept in "".join("".join(page.itertext()).split())
    assert page.find(f".//{tag}") is not None


def test_a_list_keeps_its_numbers():
    assert [item.get("value") for item in parsed("2. one\n7. other").iter("li")] == ["2", "7"]


def test_only_the_hand_ins_own_pictures_are_shown():
    page = parsed('![a "plot"](p.png) ![](https://example.org/p.png)', pictures={"p.png": "papers/1.png"})
    assert [picture.attrib for picture in page.iter("img")] == [{"src": "papers/1.png", "alt": 'a "plot"'}]
    assert "![](https://example.org/p.png)" in "".join(page.itertext())
