"""The tool's own files, for copying it into handouts, autograders and courses."""

import importlib.metadata
import tempfile
from pathlib import Path

from seqlab import __version__
from seqlab.core.files import under

PACKAGE = Path(__file__).resolve().parent.parent
WHEEL_NAME = f"seqlab-{__version__}-py3-none-any.whl"
BUNDLED = "seqlab/bundled"  # Where a wheel holds the course.
_NOT_THE_TOOL = {"bundled", "__pycache__"}


def tool_files() -> dict[str, bytes]:
    """Both packages as they are running now, without the bundled course."""
    root = PACKAGE.parent
    paths = [path.relative_to(root) for name in ("seqcheck", "seqlab") for path in sorted((root / name).rglob("*"))]
    kept = [path for path in paths if (root / path).is_file() and _NOT_THE_TOOL.isdisjoint(path.parts)]
    return {path.as_posix(): (root / path).read_bytes() for path in kept}


def tool_wheel(course: dict[str, bytes]) -> bytes:
    """The running tool, packed again with its course. It is in no package index, and a course's CI must install it."""
    from wheel.wheelfile import WheelFile

    installed = importlib.metadata.distribution("seqlab")
    about = {name: installed.read_text(name) or "" for name in ("METADATA", "WHEEL", "entry_points.txt")}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, WHEEL_NAME)
        with WheelFile(path, "w") as wheel:
            for name, content in (tool_files() | under(BUNDLED, course)).items():
                wheel.writestr(name, content)
            for name, text in about.items():
                wheel.writestr(f"{wheel.dist_info_path}/{name}", text)
        return path.read_bytes()
