"""Keeping a hand-in's PDFs for the markers. They are never parsed."""

import hashlib

from seqlab.intake.limits import MB, Allowance, Unreadable
from seqlab.intake.nodes import Node
from seqlab.intake.submission import Submission

PAPERS = 5
PAPER_BYTES = 20 * MB  # Together.
_HEADER_BYTES = 1024  # Readers look this far for the mark of a PDF.


def add_papers(submission: Submission, files: list[tuple[str, Node]]) -> list[str]:
    """Returns why any were left out."""
    pdfs = [(path, node) for path, node in files if path.lower().endswith(".pdf")]
    allowance, unshown = Allowance("PDFs", PAPER_BYTES), []
    for path, node in pdfs[:PAPERS]:
        try:
            allowance.spend(node.size)
            content = node.read(PAPER_BYTES)
            if b"%PDF-" not in content[:_HEADER_BYTES]:
                raise Unreadable("is not a PDF")
            submission.papers[path] = content
        except Unreadable as reason:
            unshown.append(f"Not shown to markers: {path} {reason}.")
    if len(pdfs) > PAPERS:
        unshown.append(f"Only {PAPERS} of the {len(pdfs):,} PDFs are shown to markers.")
    digests = (f"{path} {hashlib.sha256(content).hexdigest()}" for path, content in submission.papers.items())
    submission.papers_digest = " ".join(digests)
    return unshown
