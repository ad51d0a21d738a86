"""Anyone's Markdown and TeX as HTML that runs nothing, fetches nothing and hides nothing."""

import html
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from xml.etree import ElementTree

import nh3
from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from seqcheck.core.text import spell_out
from seqlab.core.sheets import squash

LONGEST_TEXT, LONGEST_FORMULA = 20_000, 2_000  # Longer ones are shown as they were typed.
_MARKDOWN_TAGS = "p br hr em strong code pre blockquote ul ol li h1 h2 h3 h4 h5 h6 table thead tbody tr th td img"
_MATH_TAGS = "math mi mn mo mtext mspace mrow mfrac msqrt mroot mstyle msub msup msubsup munder mover munderover"
_TAGS = {*_MARKDOWN_TAGS.split(), *_MATH_TAGS.split(), "mtable", "mtr", "mtd", "menclose"}
_LAYOUT = "display displaystyle mathvariant stretchy fence form accent movablelimits columnalign linethickness notation"
_ATTRIBUTES = {"*": set(_LAYOUT.split()), "mspace": {"width"}, "li": {"value"}, "img": {"src", "alt"}}
# A macro can expand without end, and so can a count of columns.
_UNBOUNDED = re.compile(r"\\(def|let|(re)?new[a-z]+|Declare[A-Za-z]+)(?![A-Za-z])|alignat")
_TEX_SPELLINGS = {  # What latex2mathml would drop or does not know, and what it is given in its place.
    r"(?<!\\)%": r"\\%",
    r"\\(begin|end)\{(aligned|gathered|gather\*?|eqnarray\*?|multline\*?)\}": r"\\\1{align*}",
    r"\\(arg|softmax|logsumexp|lse)(?![A-Za-z])": r"\\operatorname{\1}",
    r"\\(nonumber|notag|nolimits)(?![A-Za-z])|\\label\{[^{}]*\}": " ",
    r"\\textsc(?![A-Za-z])": r"\\text",
}
_TEX_WITHOUT_TEXT = re.compile(r"\\begin\{array\}\{[^{}]*\}|\\(begin|end|(text)?color|hspace)\{[^{}]*\}|\\[A-Za-z]+")
_CODE_OR_FORMULA = re.compile(r"`[^`\n]+`|\$(?=[^\s|])[^$\n]*(?<=[^\s|])\$(?!\d)|\\\([^\n]{1,200}?\\\)")
_BRACKETED = re.compile(r"\\\((.{1,2000}?)\\\)|\\\[(.{1,2000}?)\\\]", re.DOTALL)
_NUMBER_OR_LANGUAGE = re.compile(r"(?i)\d+| *(py(thon)?3?|(plain)?text|txt|sh|bash|console|json|latex|math) *")
_HIDDEN_BAR = "\x01"  # No text has it once it is `visible`.
_PICTURE = re.compile(r"!\[([^\]\n]{0,200})\]\(([^()\n]{1,200})\)")
_TIMES = re.compile(r"(?<=[\w)\]])\*{1,2}(?=[\w(\[])")
_MATH_TOKENS = ("math_inline", "math_inline_double", "math_block", "amsmath")


def visible(text: str) -> str:
    """With control characters spelt out. The joiners that some scripts and emoji need stay."""
    return spell_out(text.replace("\r\n", "\n"), keep="\n\t\u200c\u200d")


def render(text: str, wrapped: bool = False, pictures: Mapping[str, str] | None = None) -> str:
    """Line ends stay, since students lay out labels with them, unless the text was `wrapped` to fit an editor.

    `pictures` gives the address of each picture that may be shown, by the name that the text has for it.
    """
    text = visible(text)
    if len(text) > LONGEST_TEXT:
        return f'<pre class="prose">{html.escape(text)}</pre>'
    return _sanitised((_WRAPPED if wrapped else _AS_LAID_OUT).render(text, {"pictures": pictures or {}}))


def render_line(text: str) -> str:
    return _sanitised(_WRAPPED.renderInline(visible(text), {"pictures": {}}))


def _sanitised(markup: str) -> str:
    """latex2mathml passes on styles, links and spaces of any width from the TeX."""

    def unless_too_wide(tag: str, name: str, value: str) -> str | None:
        return value if name != "width" or re.fullmatch(r"[0-2](\.\d+)?em", value) else None

    return nh3.clean(markup, _TAGS, attributes=_ATTRIBUTES, attribute_filter=unless_too_wide, url_schemes={"data"})


def _formula(tex: str, display: bool) -> str:
    """MathML, or the TeX as it was typed where any of it would be lost or left raw."""
    as_typed = f"<code>{html.escape(tex)}</code>"
    if len(tex) > LONGEST_FORMULA or _UNBOUNDED.search(tex):
        return as_typed
    for spelling, known in _TEX_SPELLINGS.items():
        tex = re.sub(spelling, known, tex)
    try:
        formula = convert_to_element(tex, display="block" if display else "inline")
        for element in formula.iter():
            element.text = visible(html.unescape(element.text or ""))
        markup = ElementTree.tostring(formula, "unicode", short_empty_elements=False)
    except Exception:  # latex2mathml has no one class for bad TeX.
        return as_typed
    shown = "".join(formula.itertext())
    is_whole = not _loses_text(_TEX_WITHOUT_TEXT.sub("", tex), shown) and not re.search(r"\\[A-Za-z]", shown)
    return markup if is_whole else as_typed


def _loses_text(typed: str, shown: str) -> bool:
    return bool(Counter(squash(typed).casefold()) - Counter(squash(shown).casefold()))


def _hide_bars(state: StateCore) -> None:
    """The bar in `$P(w|t)$` divides no cells of a table."""
    state.src = _CODE_OR_FORMULA.sub(lambda span: span[0].replace("|", _HIDDEN_BAR), state.src)


def _keep_all_text(state: StateCore) -> None:
    """Put the bars back, and show as typed any block of which Markdown drops a part, such as a row's last cells."""
    for token in state.tokens:
        token.content = token.content.replace(_HIDDEN_BAR, "|")
        if token.type == "list_item_open" and token.info:
            token.attrSet("value", token.info)  # The student's own number.
    if state.inlineMode:
        return
    lines = state.src.replace(_HIDDEN_BAR, "|").split("\n")
    blocks: list[tuple[int, list[Token]]] = []  # Each with its first line.
    for token in state.tokens:
        if token.level == 0 and token.map:
            blocks.append((token.map[0], []))
        blocks[-1][1].append(token)
    state.tokens = []
    for (start, tokens), (end, _) in zip(blocks, [*blocks[1:], (len(lines), [])]):
        typed = "\n".join(lines[start:end]).strip("\n")
        shown = "".join(t.content + t.info * bool(_NUMBER_OR_LANGUAGE.fullmatch(t.info)) for t in tokens)
        state.tokens += [Token("code_block", "code", 0, content=typed)] if _loses_text(typed, shown) else tokens


def _bracketed_formula(state: StateInline, silent: bool) -> bool:
    if not (formula := _BRACKETED.match(state.src, state.pos)):
        return False
    if not silent:
        state.push("math_inline" if formula[1] else "math_inline_double", "math", 0).content = formula[1] or formula[2]
    state.pos = formula.end()
    return True


def _picture(state: StateInline, silent: bool) -> bool:
    picture = _PICTURE.match(state.src, state.pos)
    if not picture or picture[2] not in state.env["pictures"]:
        return False
    if not silent:
        address, alt = state.env["pictures"][picture[2]], picture[1] or "A picture"
        state.push("html_inline", "", 0).content = f'<img src="{html.escape(address)}" alt="{html.escape(alt)}">'
    state.pos = picture.end()
    return True


def _math_token(renderer: object, tokens: Sequence[Token], index: int, *_: object) -> str:
    return _formula(tokens[index].content.strip(), display=tokens[index].type != "math_inline")


def _times_sign(state: StateInline, silent: bool) -> bool:
    """The stars in `T*K*K` and `K**2` are arithmetic, which Markdown would swallow as emphasis."""
    if not (stars := _TIMES.match(state.src, state.pos)):
        return False
    state.pending += "" if silent else stars[0]
    state.pos = stars.end()
    return True


def _parser(breaks: bool) -> MarkdownIt:
    """HTML, links and pictures from elsewhere stay the text that they were typed as."""
    parser = MarkdownIt("commonmark", {"html": False, "breaks": breaks}).enable("table")
    parser.disable(["link", "image", "autolink", "reference", "entity"])
    parser.inline.ruler.before("emphasis", "times_sign", _times_sign)
    parser.inline.ruler.before("emphasis", "picture", _picture)
    parser.core.ruler.before("block", "hide_bars", _hide_bars)
    parser.core.ruler.after("block", "keep_all_text", _keep_all_text)
    parser.inline.ruler.before("escape", "bracketed_formula", _bracketed_formula)
    parser.use(dollarmath_plugin, allow_labels=False, allow_digits=False, double_inline=True).use(amsmath_plugin)
    for name in _MATH_TOKENS:
        parser.add_render_rule(name, _math_token)
    return parser


_AS_LAID_OUT, _WRAPPED = _parser(breaks=True), _parser(breaks=False)
