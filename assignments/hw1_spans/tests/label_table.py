"""Labels laid out for the note under a failure."""

from collections.abc import Sequence
from itertools import zip_longest


def aligned(**rows: Sequence[object]) -> str:
    """Rows of labels under their token numbers."""
    table = [["token", *range(max(map(len, rows.values())))], *([name, *row] for name, row in rows.items())]
    columns = [[str(cell) for cell in column] for column in zip_longest(*table, fillvalue="")]
    padded = [[cell.ljust(max(map(len, column))) for cell in column] for column in columns]
    return "\n".join("  ".join(line).rstrip() for line in zip(*padded))
