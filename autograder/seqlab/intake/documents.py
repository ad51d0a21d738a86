"""Reading a hand-in's files as modules, notebooks and answer sheets."""

import ast
import json
import re
import threading
from contextlib import suppress
from dataclasses import dataclass, field, replace

from seqcheck.source.answers import Cell, cells_of
from seqcheck.source.blocks import with_unix_lines
from seqcheck.source.program import Source, notebook_source, python_of, read_cells
from seqlab.intake import limits
from seqlab.intake.files import CODE, Node, Upload
from seqlab.intake.limits import Allowance, Unreadable, within

_PARSING = threading.Lock()  # Parsed JSON can be many times its text, so threads take turns.
# A notebook that Colab, Jupyter or an editor has saved as a script.
_EXPORT = re.compile(r"(?m)^(Automatically\sgenerated\sby\sColab|#\sIn\[[\d\s]{0,9}\]:$|#\s%%\s\[markdown\])")
_COMMENTED_CELL = re.compile(r"(?m)^(#\sCommented\sout\sIPython\smagic.*\n)(#[^\S\n]%%.*\n(?:#.*\n?)*+)")
_QUOTED_CELL = re.compile(r"(?m)^get_ipython\(\)\.run_cell_magic(\(.*\))$")
_EXPORTED_PROSE = re.compile(r'(?m)^"""((?s:.*?))(?:"""$|\Z)|^((?:#.*\n?)++)')


@dataclass(frozen=True)
class Document:
    path: str
    source: Source | None  # None for an answer sheet.
    cells: list[Cell]  # Where written answers may be.
    notebook: bool = False
    upload: Upload = field(default_factory=Upload)
    preferred: bool = False  # Staff have ruled that it is the one to grade.
    content: bytes = b""  # An answer sheet's, as it was handed in.


def read_documents(files: list[tuple[str, Node]], refused: list[str]) -> list[Document]:
    """Read files in the order given, while the limits allow. Adds to `refused` the reason for each one left out."""
    documents: dict[str, Document] = {}
    text_bytes, code_bytes = Allowance("text", limits.TEXT_BYTES), Allowance("code", limits.ALL_CODE_BYTES)
    for path, node in files[: limits.FILES]:
        while path in documents:  # A zip may hold one name twice.
            path = f"again/{path}"
        try:
            notebook = ".ipynb" in path.lower()[-11:]
            limit = limits.NOTEBOOK_BYTES if notebook else limits.CODE_BYTES
            within(node.size, limit)
            text_bytes.spend(node.size)
            content = node.read(limit)
            text = content.decode(json.detect_encoding(content), "replace")
            if text.count("\0") * 4 > len(text):
                raise Unreadable("is not UTF-8 text")
            if notebook or re.match(r'\s*\{\s*"(cells|metadata|nbformat)"', text):
                document = _notebook(path, text, code_bytes)
            else:
                code_bytes.spend(node.size)
                is_code = CODE.search(path)
                document = _module(path, text) if is_code else Document(path, None, [Cell(text)], content=content)
            documents[path] = replace(document, upload=node.upload)
        except Unreadable as reason:
            refused.append(f"{path} {reason}.")
    if len(files) > limits.FILES:
        refused.append(f"Only {limits.FILES} of the {len(files):,} files of code and text were read.")
    return list(documents.values())


def _module(path: str, text: str) -> Document:
    """A notebook that was saved as a script has its `%%time` cells in comments or strings, and its prose too."""
    script = "\n".join(line.rstrip() for line in with_unix_lines(text).split("\n"))
    if not _EXPORT.search(script):
        return Document(path, Source(path, text), [])
    script = _COMMENTED_CELL.sub(_without_comment_signs, script)
    script = _QUOTED_CELL.sub(_without_quotes, script)
    prose = [string.replace('\\"\\"\\"', '"""') or _uncommented(run) for string, run in _EXPORTED_PROSE.findall(script)]
    cells = [Cell(re.sub(r"(?m)^(In\[[\d \xa0]*\]:|%%([ \xa0].*)?)$", "", part)) for part in prose]
    return Document(path, Source(path, python_of(script)), cells)


def _uncommented(comments: str) -> str:
    return re.sub(r"(?m)^#[ \xa0]?", "", comments)


def _without_comment_signs(cell: re.Match[str]) -> str:
    """Lines keep their numbers. A cell that is not Python stays as it is, but `%%writefile answers.md` is prose."""
    code = python_of(_uncommented(cell[2]))
    return cell[1] + code if code and ".md" not in cell[2].partition("\n")[0] else cell[0]


def _without_quotes(call: re.Match[str]) -> str:
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        magic, _, code = ast.literal_eval(call[1])
        return python_of(f"%%{magic}\n{code}").encode(errors="replace").decode()
    return call[0]


def _notebook(path: str, text: str, code_bytes: Allowance) -> Document:
    with _PARSING:
        try:
            cells = read_cells(text)
        except ValueError:
            raise Unreadable("is not a readable Jupyter notebook") from None
        if len(cells) > limits.NOTEBOOK_CELLS:
            raise Unreadable(f"has more than {limits.NOTEBOOK_CELLS:,} cells")
        code = [cell["source"] for cell in cells if cell.get("cell_type") == "code"]
        within(sum(map(len, code)), limits.CODE_BYTES, "has code")
        code_bytes.spend(sum(map(len, code)))
        source = notebook_source(path if path.lower().endswith(".ipynb") else f"{path}.ipynb", text)
    return Document(path, source, cells_of(cells), notebook=True)
