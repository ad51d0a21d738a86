"""Reading a hand-in's files as modules, notebooks and answer sheets."""

import re
import threading
from dataclasses import dataclass, field, replace

from seqcheck.source.answers import Prose, prose_of
from seqcheck.source.program import Source, notebook_source, read_cells, text_of
from seqlab.intake import limits
from seqlab.intake.limits import Allowance, Unreadable, within
from seqlab.intake.names import CODE
from seqlab.intake.nodes import Node, Upload

_PARSING = threading.Lock()  # Parsed JSON can be many times its text, so threads take turns.


@dataclass(frozen=True)
class Document:
    path: str
    source: Source | None  # None for an answer sheet.
    prose: Prose
    notebook: bool = False
    upload: Upload = field(default_factory=Upload)
    preferred: bool = False  # Staff have ruled that it is the one to grade.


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
            text = text_of(node.read(limit))
            if text.count("\0") * 4 > len(text):
                raise Unreadable("is not UTF-8 text")
            if notebook or re.match(r'\s*\{\s*"(cells|metadata|nbformat)"', text):
                document = _notebook(path, text, code_bytes)
            else:
                code_bytes.spend(node.size)
                document = _module_or_sheet(path, text)
            documents[path] = replace(document, upload=node.upload)
        except Unreadable as reason:
            refused.append(f"{path} {reason}.")
    if len(files) > limits.FILES:
        refused.append(f"Only {limits.FILES} of the {len(files):,} files of code and text were read.")
    return list(documents.values())


def _module_or_sheet(path: str, text: str) -> Document:
    return Document(path, Source(path, text), []) if CODE.search(path) else Document(path, None, [("", text)])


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
    return Document(path, source, prose_of(cells), notebook=True)
