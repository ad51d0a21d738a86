"""Given: checks that your modules from earlier assignments are in this folder."""

import tomllib
from pathlib import Path


def require_earlier_work() -> None:
    # Look for the files themselves: an import could find a stand-in, or a library with the same name.
    here = Path(__file__).parent
    earlier = tomllib.loads((here / "assignment.toml").read_text("utf-8"))["earlier"]
    if absent := [f"{name}.py from {hw}" for name, hw in earlier.items() if not (here / f"{name}.py").exists()]:
        raise SystemExit(f"This needs your earlier work in this folder: copy {', '.join(absent)}.")
