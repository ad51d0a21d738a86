"""Anyone's Markdown and TeX as HTML that runs nothing, fetches nothing and hides nothing."""

import html
import re
from collections.abc import Sequence
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.texmath import texmath_plugin

from seqcheck.core.text import spell_out

LONGEST_TEXT, LONGEST_FORMULA = 20_000, 2_000  # Longer ones are shown as they were typed.
_ELEMENTS = re.compile(
    r"math|m(i|n|o|text|space|row|frac|sqrt|root|style|sub|sup|subsup|under|over|underover|table|tr|td)"
)
_ATTRIBUTES = re.compile(
    r"display(style)?|mathvariant|stretchy|fence|form|accent|movablelimits|columnalign|linethickness"
)
_PLAIN_VALUE = re.compile(r"[a-z -]{1,40}|0")
_SMALL_SPACE = re.compile(r"[0-2](\.\d+)?em")
# A macro can expand without end, and so can a count of columns.
_UNBOUNDED = re.compile(r"\\(def|let|(re)?new[a-z]+|Declare[A-Za-z]+)(?![A-Za-z])|alignat")
_TIMES = re.compile(r"(?<=[\w)\]])\*{1,2}(?=[\w(\[])")
_MATH_TOKENS = {"math_inline": False, "math_inline_double": True, "math_block": True, "amsmath": True}


def visible(text: str) -> str:
    """With control characters spelt out. The joiners that some scripts and emoji need stay."""
    return spell_out(text.replace("\r\n", "\n"), keep="\n\t\u200c\u200d")


def render(text: str, wrapped: bool = False) -> str:
    """Line ends stay, since students lay out labels with them, unless the text was `wrapped` to fit an editor."""
    text = visible(text)
    if len(text) > LONGEST_TEXT:
        return f'<pre class="prose">{html.escape(text)}</pre>'
    return str((_WRAPPED if wrapped else _AS_LAID_OUT).render(text))


def render_line(text: str) -> str:
    return str(_WRAPPED.renderInline(visible(text)))


def _formula(tex: str, display: bool) -> str:
    if len(tex) <= LONGEST_FORMULA and not _UNBOUNDED.search(tex):
        try:
            aligned = re.sub(r"(\\(?:begin|end))\{aligned\}", r"\1{align*}", tex)
            return _rebuilt(convert_to_element(aligned, display="block" if display else "inline"))
        except Exception:  # latex2mathml has no one class for bad TeX.
            pass
    return f"<code>{html.escape(tex)}</code>"


def _rebuilt(element: Element) -> str:
    """latex2mathml passes on tags, styles and links from the TeX, so only what is listed here is written out."""
    tag = element.tag if _ELEMENTS.fullmatch(element.tag) else "mrow"
    attributes = "".join(f' {name}="{value}"' for name, value in element.attrib.items() if _is_harmless(name, value))
    text = html.escape(visible(html.unescape(element.text or "")))
    return f"<{tag}{attributes}>{text}{''.join(map(_rebuilt, element))}</{tag}>"


def _is_harmless(name: str, value: str) -> bool:
    if name == "width":
        return bool(_SMALL_SPACE.fullmatch(value))
    return bool(_ATTRIBUTES.fullmatch(name) and _PLAIN_VALUE.fullmatch(value))


def _math_token(renderer: object, tokens: Sequence[Token], index: int, *_: object) -> str:
    token = tokens[index]
    label = f" ({html.escape(token.info)})" if token.type == "math_block_eqno" else ""
    return _formula(token.content.strip(), _MATH_TOKENS.get(token.type, True)) + label


def _times_sign(state: StateInline, silent: bool) -> bool:
    """The stars in `T*K*K` and `K**2` are arithmetic, which Markdown would swallow as emphasis."""
    if not (stars := _TIMES.match(state.src, state.pos)):
        return False
    state.pending += "" if silent else stars[0]
    state.pos = stars.end()
    return True


def _parser(breaks: bool) -> MarkdownIt:
    """HTML, links and images stay the text that they were typed as."""
    parser = MarkdownIt("commonmark", {"html": False, "breaks": breaks}).enable("table")
    parser.disable(["link", "image", "autolink", "reference", "entity"])
    parser.inline.ruler.before("emphasis", "times_sign", _times_sign)
    parser.use(texmath_plugin, delimiters="brackets")
    parser.use(dollarmath_plugin, allow_labels=False, allow_digits=False, double_inline=True).use(amsmath_plugin)
    for name in [*_MATH_TOKENS, "math_block_eqno"]:
        parser.add_render_rule(name, _math_token)
    return parser


_AS_LAID_OUT, _WRAPPED = _parser(breaks=True), _parser(breaks=False)
