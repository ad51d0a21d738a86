"""The tool's own files, for copying it into handouts and autograders."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent.parent
_NOT_THE_TOOL = {"bundled", "__pycache__"}


def tool_files() -> dict[str, bytes]:
    """Both packages as they are running now, without the bundled course."""
    root = PACKAGE.parent
    paths = [path.relative_to(root) for name in ("seqcheck", "seqlab") for path in sorted((root / name).rglob("*"))]
    kept = [path for path in paths if (root / path).is_file() and _NOT_THE_TOOL.isdisjoint(path.parts)]
    return {path.as_posix(): (root / path).read_bytes() for path in kept}
