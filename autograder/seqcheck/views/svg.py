"""Pictures as SVG, and as a page that needs no other file. Whatever a colour says, a shape or a sign says too."""

import html
import math
from itertools import accumulate

from seqcheck.core.picture import Grid, Picture, Span, Spans
from seqcheck.core.text import tame

INK, FAINT, BLUE, RED = "#1c2330", "#6b7484", "#0b5cad", "#b3261e"
PALE_BLUE, PALE_RED = "#dcebfa", "#fde3d6"
_LETTER = 9  # About the width of one, in pixels.
_BOX_HEIGHT = 28
_ARROW_ROOM = 34, 20  # Between the boxes of a trellis: across, and down.
_MARGIN = 8
_LEAST_SCALE = 0.68  # On a narrow screen a picture shrinks this far, and then scrolls.


def page(title: str, pictures: list[Picture]) -> str:
    return (
        '<!doctype html>\n<html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{_escape(title)}</title>\n"
        f'<body style="font: 16px/1.45 system-ui, sans-serif; color: {INK}; max-width: 44rem; margin: 1rem auto; '
        f'padding: 0 .75rem"><h1 style="font-size: 1.4rem">{_escape(title)}</h1>\n{figures(pictures)}</body></html>\n'
    )


def figures(pictures: list[Picture]) -> str:
    """HTML for a page or a notebook: each picture with its title and its caption."""
    return "".join(
        f'<div style="margin: 1.2rem 0"><strong>{_escape(picture.title)}</strong>'
        f'<div style="overflow-x: auto; margin: .4rem 0">{svg(picture)}</div>'
        f'<p style="margin: 0; white-space: pre-line; overflow-wrap: anywhere">{_escape(picture.caption)}</p>'
        "</div>\n"
        for picture in pictures
    )


def svg(picture: Picture) -> str:
    width, height, shapes = _grid(picture) if isinstance(picture, Grid) else _spans(picture)
    style = f"max-width: 100%; min-width: {width * _LEAST_SCALE:.0f}px; height: auto"
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{width}" height="{height}" style="{style}" '
        f'viewBox="0 0 {width} {height}" font-family="system-ui, sans-serif" font-size="14" text-anchor="middle">'
    )
    background = f'<rect width="{width}" height="{height}" fill="white"/>'
    return "\n".join([opening, f"<title>{_escape(picture.title)}</title>", background, *shapes, "</svg>"])


def _escape(text: str) -> str:
    return html.escape(tame(text))


def _grid(grid: Grid) -> tuple[int, int, list[str]]:
    is_trellis = bool(grid.path or grid.pointers)
    across, down = _ARROW_ROOM if is_trellis else (2, 2)
    texts = [[_number(value) for value in row] for row in grid.cells]
    box = _width([text for row in texts for text in row]) + _LETTER * (2 if grid.wrong else 1)
    step = max(box + across, _width(grid.columns) + 4)
    left, top = _width(grid.rows) + 2 * _MARGIN, 30
    xs = [left + box / 2 + column * step for column in range(len(grid.columns))]
    ys = [top + _BOX_HEIGHT / 2 + row * (_BOX_HEIGHT + down) for row in range(len(grid.rows))]
    shapes = [_text(x, top - 14, name, bold=True) for x, name in zip(xs, grid.columns)]
    shapes += [_text(left - _MARGIN, y, name, anchor="end") for y, name in zip(ys, grid.rows)]

    on_path = set(zip(grid.path, range(len(xs))))
    for row, pointers in enumerate(grid.pointers):
        for column, before in enumerate(pointers):
            if column and before is not None and not {(row, column), (before, column - 1)} <= on_path:
                shapes.append(_arrow(xs[column] - box / 2, ys[row], xs[column - 1] + box / 2, ys[before], bold=False))
    for column, (before, row) in enumerate(zip(grid.path, grid.path[1:]), 1):
        shapes.append(_arrow(xs[column] - box / 2, ys[row], xs[column - 1] + box / 2, ys[before], bold=True))

    finite = [value for row in grid.cells for value in row if not isinstance(value, str) and math.isfinite(value)]
    for row, y in enumerate(ys):
        for column, x in enumerate(xs):
            text, is_on_path = texts[row][column], (row, column) in on_path
            if (row, column) == grid.wrong:
                shapes += _box(x, y, box, f"✗ {text}", PALE_RED, RED, bold=True, dashed=True)
            elif is_on_path:
                shapes += _box(x, y, box, text, PALE_BLUE, BLUE, bold=True)
            elif is_trellis:
                shapes += _box(x, y, box, text, "white", FAINT)
            else:
                shapes += _box(x, y, step - across, text, _shade(grid.cells[row][column], finite), "#d9dde4")
    return round(xs[-1] + max(box, step - across) / 2 + 2 * _MARGIN), round(ys[-1] + _BOX_HEIGHT), shapes


def _spans(picture: Spans) -> tuple[int, int, list[str]]:
    every = [span for spans in picture.rows.values() for span in spans]
    labels = picture.labels or [""] * len(picture.tokens)
    widths = []
    for number, (token, label) in enumerate(zip(picture.tokens, labels)):
        alone = [f"✗ {kind}" for kind, start, end in every if (start, end) == (number, number + 1)]
        widths.append(_width([token, label, "000", *alone]) + _MARGIN)
    left = _width(list(picture.rows)) + 2 * _MARGIN
    edges = list(accumulate(widths, initial=left))
    shapes = []
    for number, (token, label) in enumerate(zip(picture.tokens, labels)):
        x = (edges[number] + edges[number + 1]) / 2
        shapes += [_text(x, 14, str(number), FAINT), _text(x, 34, token, bold=True), _text(x, 56, label)]
    y = 84 if picture.labels else 64
    for name, spans in picture.rows.items():
        shapes.append(_text(left - _MARGIN, y, name, anchor="end"))
        for line in _without_overlaps(spans):
            for kind, start, end in line:
                x, width = (edges[start] + edges[end]) / 2, edges[end] - edges[start] - 4
                if all((kind, start, end) in map(tuple, row) for row in picture.rows.values()):
                    shapes += _box(x, y, width, kind, PALE_BLUE, BLUE)
                else:
                    shapes += _box(x, y, width, f"✗ {kind}", PALE_RED, RED, bold=True, dashed=True)
            shapes += [] if line else [_text(left, y, "none", FAINT, anchor="start")]
            y += _BOX_HEIGHT + _MARGIN
    return max(edges[-1], left + _width(["none"])) + _MARGIN, y - _BOX_HEIGHT // 2, shapes


def _without_overlaps(spans: list[Span]) -> list[list[Span]]:
    """Spans on as many lines as they need."""
    lines: list[list[Span]] = [[]]
    for span in sorted(spans, key=lambda span: span[1:]):
        if (free := next((line for line in lines if not line or line[-1][2] <= span[1]), None)) is None:
            lines.append([span])
        else:
            free.append(span)
    return lines


def _shade(value: float | str, values: list[float]) -> str:
    """From white for the least value to a blue on which dark text still reads well."""
    if isinstance(value, str) or not math.isfinite(value):
        return "#eeeeee"
    low, high = min(values) / 2, max(values) / 2  # Halved, so that their difference cannot overflow.
    share = (value / 2 - low) / (high - low) if high > low else 0
    return f"hsl(210, 75%, {100 - 36 * share:.0f}%)"


def _number(value: float | str) -> str:
    if not isinstance(value, str):
        value = f"{value:.2f}" if value == 0 or 0.1 <= abs(value) < 10_000 else f"{value:.3g}"
    return value.replace("-", "−").replace("inf", "∞")


def _width(texts: list[str]) -> int:
    return _LETTER * max(map(len, texts), default=0)


def _text(x: float, y: float, text: str, colour: str = INK, bold: bool = False, anchor: str = "") -> str:
    manner = (' font-weight="bold"' if bold else "") + (f' text-anchor="{anchor}"' if anchor else "")
    return f'<text x="{x:g}" y="{y + 5:g}" fill="{colour}"{manner}>{_escape(text)}</text>' if text else ""


def _box(
    x: float, y: float, width: float, text: str, fill: str, edge: str, bold: bool = False, dashed: bool = False
) -> list[str]:
    """With its centre at (x, y)."""
    place = f'x="{x - width / 2:g}" y="{y - _BOX_HEIGHT / 2:g}" width="{width:g}" height="{_BOX_HEIGHT}" rx="4"'
    line = f'stroke="{edge}" stroke-width="{2.5 if bold else 1}"' + (' stroke-dasharray="5 3"' if dashed else "")
    return [f'<rect {place} fill="{fill}" {line}/>', _text(x, y, text, bold=bold)]


def _arrow(x: float, y: float, to_x: float, to_y: float, bold: bool) -> str:
    colour, weight = (BLUE, 3) if bold else (FAINT, 1)
    turn, length = math.degrees(math.atan2(to_y - y, to_x - x)), math.hypot(to_x - x, to_y - y)
    head = f"M{length:.0f} 0l-9 {-2 - weight}v{4 + 2 * weight}z"
    return (
        f'<g transform="translate({x:g} {y:g}) rotate({turn:.1f})" fill="{colour}">'
        f'<path d="M0 0H{length - 8:.0f}" stroke="{colour}" stroke-width="{weight}"/><path d="{head}"/></g>'
    )
