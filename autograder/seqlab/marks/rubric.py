"""`solutions/HW/rubric.md`: for each written question, the items that a marker ticks and what they are worth."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from seqcheck.core.manifest import Written
from seqlab.core.errors import UserError
from seqlab.core.files import read_text
from seqlab.core.sheets import read_signed, squash
from seqlab.course.folder import Assignment

RUBRIC = "rubric.md"
NOTHING = "none"  # Stands for the ticks of an answer that was marked and earned none.
_POINTS, _NAME, _SHOWN = ("points", "point", "marks", "weight"), ("item", "name"), ("studentssee",)
_OUT_OF = re.compile(r"\((\d+(?:[.,]\d+)?) ?(?:points?|pts?|marks?)\)", re.IGNORECASE)
_BAR = re.compile(r"(?<!\\)\|")
_NAMING_WORDS = 4


@dataclass(frozen=True)
class Item:
    name: str  # What a marker's file calls it.
    points: float  # Scaled to what the question is worth in this course.
    text: str
    shown: str = ""  # What a student is told when it is ticked.


@dataclass(frozen=True)
class Rubric:
    question: Written
    items: tuple[Item, ...] = ()
    notes: str = ""  # The Markdown around the items.

    @property
    def start(self) -> float:
        """A rubric that only takes points off starts from all of them."""
        weights = [item.points for item in self.items]
        return self.question.points if weights and max(weights) <= 0 and min(weights) < 0 else 0.0

    def item(self, name: str) -> Item | None:
        return next((item for item in self.items if squash(item.name) == squash(name)), None)

    def points(self, ticked: Collection[Item], adjust: float = 0) -> float:
        earned = self.start + sum(item.points for item in ticked) + adjust
        return float(min(max(round(earned, 2), 0), self.question.points))

    @property
    def warnings(self) -> list[str]:
        name, most = self.question.name, self.question.points
        reach = round(self.start + sum(max(item.points, 0) for item in self.items), 2)
        if not self.items or reach == round(most, 2):
            return []
        outcome = "Marks stop at that." if reach > most else "Ticks alone cannot earn full marks."
        return [f"The items of {name} in {RUBRIC} add up to {reach:g}, and it is worth {most:g}. {outcome}"]


def read_rubrics(assignment: Assignment) -> dict[str, Rubric]:
    """One for each written question. Where the file has no table or numbered list for one, it has no items."""
    path = assignment.secret / RUBRIC
    text = read_text(path) if path.is_file() else ""
    lines = text.split("\n")
    blocks = SyntaxTreeNode(MarkdownIt("commonmark").enable("table").parse(text)).children
    rubrics = {question.name: Rubric(question) for question in assignment.manifest.written}
    general = [block for block in _section(blocks, -1, level="h6", title_counts=False) if block.type != "heading"]
    for question in assignment.manifest.written:
        starts = [index for index, block in enumerate(blocks) if _is_heading_of(block, question)]
        if len(starts) > 1:
            raise UserError(f"{_where(path, blocks[starts[1]])}: {question.name} has a second section. Keep one.")
        if starts:
            heading = blocks[starts[0]]
            section = _section(blocks, starts[0], heading.tag)
            lists = [block for block in section if _is_points_table(block)]
            lists = lists or [block for block in section if block.type == "ordered_list"][:1]
            items = _items(path, lines, lists, question, _OUT_OF.search(_text(heading)))
            notes = [_source(lines, block) for block in [*general, *section] if block not in lists]
            rubrics[question.name] = Rubric(question, items, "\n\n".join(notes))
    return rubrics


def _section(blocks: list[SyntaxTreeNode], start: int, level: str, title_counts: bool = True) -> list[SyntaxTreeNode]:
    """The blocks after one, up to the next heading of this level or a higher one."""
    section = []
    for block in blocks[start + 1 :]:
        if block.type == "heading" and block.tag <= level and (title_counts or block is not blocks[0]):
            break
        section.append(block)
    return section


def _is_heading_of(block: SyntaxTreeNode, question: Written) -> bool:
    return block.type == "heading" and squash(re.sub(r"\([^()]*\)", "", _text(block))) == squash(question.name)


def _is_points_table(block: SyntaxTreeNode) -> bool:
    return block.type == "table" and any(squash(_text(cell)) in _POINTS for cell in _table_rows(block)[0].children)


def _items(
    path: Path, lines: list[str], lists: list[SyntaxTreeNode], question: Written, stated: re.Match[str] | None
) -> tuple[Item, ...]:
    """Weights are out of the points in the heading. With none there, they are shares of the question."""
    rows: list[tuple[SyntaxTreeNode, Item]] = []
    for block in lists:
        if block.type == "table":
            rows += _table_items(path, lines, block)
        else:
            rows += [(entry, Item("", 1, _text(entry))) for entry in block.children]
            stated = None
    out_of = read_signed(stated[1]) if stated else sum(max(item.points, 0) for _, item in rows)
    scale = question.points / out_of if out_of else 1
    items: dict[str, Item] = {}
    for row, item in rows:
        name = item.name or _name_from(item.text, taken=items)
        if squash(name) in (*items, NOTHING, "") or not re.fullmatch(r"[^\W\d][\w-]*", name):
            raise UserError(
                f"{_where(path, row)}: '{name}' cannot name an item. Use one word that starts with a letter, "
                f"is not '{NOTHING}', and names no other item of {question.name}."
            )
        items[squash(name)] = Item(name, item.points * scale, item.text, item.shown)
    return tuple(items.values())


def _table_items(path: Path, lines: list[str], table: SyntaxTreeNode) -> Iterator[tuple[SyntaxTreeNode, Item]]:
    header, *rows = _table_rows(table)
    headings = [squash(_text(cell)) for cell in header.children]
    for row in rows:
        if len(_BAR.split(_source(lines, row).strip().strip("|"))) > len(headings):
            raise UserError(f"{_where(path, row)}: there are more cells than headings. Write a bar in text as \\|.")
        cells = dict(zip(headings, map(_text, row.children)))
        points, name, shown = (
            next((cells.pop(h) for h in names if h in cells), "") for names in (_POINTS, _NAME, _SHOWN)
        )
        text = " ".join(cells.values())
        if not text:  # The one column of words is the description, whatever its heading.
            name, text = "", name
        if not (points or text):
            continue
        try:
            weight = read_signed(points.strip("*`"))
        except ValueError as error:
            raise UserError(f"{_where(path, row)}: {error}.") from None
        yield row, Item(name.strip("*`"), weight, text, {"yes": text, "no": ""}.get(squash(shown), shown))


def _name_from(text: str, taken: Collection[str]) -> str:
    """An item without a name goes by its first words, so that its ticks follow it when rows are added or moved."""
    words = re.findall(r"[^\W\d_]+", text.casefold()) or ["item"]
    names = ["_".join(words[:count]) for count in range(_NAMING_WORDS, _NAMING_WORDS + len(words))]
    return next((name for name in names if squash(name) not in (*taken, NOTHING)), f"{names[0]}_{len(taken) + 1}")


def _table_rows(table: SyntaxTreeNode) -> list[SyntaxTreeNode]:
    return [row for part in table.children for row in part.children]


def _text(node: SyntaxTreeNode) -> str:
    return " ".join(" ".join(part.content.split()) for part in node.walk() if part.type == "inline")


def _source(lines: list[str], block: SyntaxTreeNode) -> str:
    return "\n".join(lines[slice(*block.map or (0, 0))])


def _where(path: Path, block: SyntaxTreeNode) -> str:
    return f"{path}, line {(block.map or (0, 0))[0] + 1}"
