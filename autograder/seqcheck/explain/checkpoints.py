"""`tests/checkpoints.py`: the values that right solutions pass through, and hints that know the subject."""

import ast
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from seqcheck.explain.layers import Layers
from seqcheck.explain.repair.workbench import Workbench
from seqcheck.explain.sightings import Sighting
from seqcheck.explain.symptoms import Symptom
from seqcheck.explain.tables import Tables
from seqcheck.explain.tracing import Place
from seqcheck.source.loader import Loader
from seqcheck.source.pace import Pace


@dataclass(frozen=True)
class Guide:
    """What the file declares, by exercise."""

    checkpoints: Mapping[str, Tables | Layers] = field(default_factory=dict)
    hints: Mapping[str, list[Symptom]] = field(default_factory=dict)

    def look(self, name: str, student: Any, work: Loader) -> Sighting:
        """Run the exercise on its checkpoint's input."""
        if name not in self.checkpoints:
            return Sighting()
        return self.checkpoints[name].look(student, files_of(work), _own_lines(name, work))


def guide_of(text: str) -> Guide:
    """It is never imported, since a student's helper may well be called checkpoints.py too."""
    namespace: dict[str, Any] = {"__name__": __name__}
    exec(compile(text, "tests/checkpoints.py", "exec"), namespace)
    return Guide(namespace.get("CHECKPOINTS", {}), namespace.get("HINTS", {}))


def read_guide(folder: Path) -> Guide:
    path = folder / "tests" / "checkpoints.py"
    return guide_of(path.read_text("utf-8-sig")) if path.exists() else Guide()


def files_of(work: Loader) -> set[str]:
    return {source.filename for source in work.program.modules.values()}


def _own_lines(name: str, work: Loader) -> set[Place]:
    """The code of the exercise and its helpers, without signatures and docstrings."""
    lines = set()
    for function in Workbench(work, []).functions(Pace(work).reach.own_code(name)):
        body = function.node.body[bool(ast.get_docstring(function.node)) :]
        span = range(body[0].lineno, (function.node.end_lineno or 0) + 1) if body else range(0)
        lines |= {(function.source.filename, line) for line in span}
    return lines
