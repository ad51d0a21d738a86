"""Students' Markdown and TeX as HTML."""

from xml.etree import ElementTree

import pytest

from seqlab.reports.safe_markdown import render

TAG = "<img src=x onerror=alert(1)>"


def parsed(text):
    return ElementTree.fromstring(f"<div>{render(text)}</div>")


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
