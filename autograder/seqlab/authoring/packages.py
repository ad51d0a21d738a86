"""Taking an author's modules out of their package, since students keep theirs at the top of a handout.

The modules' imports of each other are rewritten. The tests' are not: a small package beside them leads to the modules.
"""

import ast
import sys
from collections import Counter
from collections.abc import Mapping
from pathlib import PurePosixPath

from seqcheck.source.imports import absolute_name, parents_of, top_of

_LEADS_ON = '''"""The tests import the modules through this package. Your own files are at the top of the handout."""

import importlib as _importlib
import sys as _sys

for _name, _module in {modules}.items():
    globals()[_name] = _sys.modules[f"{{__name__}}.{{_name}}"] = _importlib.import_module(_module)

'''


class Packages:
    def __init__(
        self, imported: Mapping[str, str], solutions: list[str], tests: list[str], texts: Mapping[str, str]
    ) -> None:
        """`imported` has the file of each module that the tests imported, and `solutions` the files with markers."""
        tops = {top_of(name) for name, file in imported.items() if "." in name and file in solutions}
        self.test_folders = {PurePosixPath(file).parent for file in tests}
        only_tests = self.test_folders - {PurePosixPath(file).parent for file in solutions}
        self.files = {
            name: file
            for name, file in imported.items()
            if top_of(name) in tops and PurePosixPath(file).parent not in only_tests
            if file not in tests and not file.endswith("conftest.py")
        }
        self.texts = texts
        modules = [name for name, file in self.files.items() if not file.endswith("/__init__.py")]
        counts = Counter(name.rpartition(".")[2] for name in modules)
        self.flat: dict[str, str] = {}  # The new name of each module, by its dotted one.
        for name in modules:
            own = name.rpartition(".")[2]
            is_taken = counts[own] > 1 or own in sys.stdlib_module_names or own in tops
            self.flat[name] = "_".join(name.split(".")[-2:]) if is_taken else own

    def moved(self) -> dict[str, tuple[str, str]]:
        """For the file of each module, its new name and text."""
        return {self.files[name]: (flat, self._rewritten(name)) for name, flat in self.flat.items()}

    def for_the_tests(self) -> dict[str, str]:
        """The text of each package's `__init__.py`, by its path in the handout."""
        made = {}
        for package in {parent for name in self.flat for parent in parents_of(name)}:
            modules = {n.rpartition(".")[2]: flat for n, flat in self.flat.items() if n.rpartition(".")[0] == package}
            own = self.texts.get(self.files.get(package, ""), "").replace("from __future__ import annotations", "")
            home = PurePosixPath(self.files.get(package, "/")).parent
            holds_tests = any(folder.is_relative_to(home) for folder in self.test_folders)
            folder = home if holds_tests else PurePosixPath("tests", *package.split("."))
            made[str(folder / "__init__.py")] = _LEADS_ON.format(modules=modules) + own
        return made

    def _rewritten(self, name: str) -> str:
        text = self.texts[self.files[name]]
        lines = text.split("\n")
        imports = [node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Import | ast.ImportFrom)]
        for node in sorted(imports, key=lambda node: node.lineno, reverse=True):
            if new := self._flat_imports(node, name.rpartition(".")[0]):
                indent = lines[node.lineno - 1][: node.col_offset]
                lines[node.lineno - 1 : node.end_lineno] = [indent + statement for statement in new]
        return "\n".join(lines)

    def _flat_imports(self, node: ast.Import | ast.ImportFrom, package: str) -> list[str]:
        """Empty for a statement that is right as it is."""
        origin = absolute_name(node.module or "", node.level, package) if isinstance(node, ast.ImportFrom) else ""
        if origin in self.flat:
            return [f"from {self.flat[origin]} import {', '.join(map(ast.unparse, node.names))}"]
        modules = {f"{origin}.{alias.name}".lstrip("."): alias.asname or alias.name for alias in node.names}
        if not all(module in self.flat and "." not in local for module, local in modules.items()):
            return []
        return [
            f"import {self.flat[module]}" + f" as {local}" * (self.flat[module] != local)
            for module, local in modules.items()
        ]
