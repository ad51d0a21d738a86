"""What a text imports, and what each import may mean: a library, a student's file, or nothing that they may use."""

import re
import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from seqcheck.core.manifest import Manifest, package_names
from seqcheck.source.blocks import bare_code, with_unix_lines

_ALWAYS_ALLOWED = ("typing_extensions", "seqcheck")
# Their modules are named like anyone's, as `sklearn.metrics` is, and no student's folder is named like them.
_WELL_KNOWN = ("jax", "keras", "matplotlib", "numpy", "pandas", "scipy", "sklearn", "tensorflow", "torch")
_IMPORT = re.compile(
    r"(?:^|[;:])[ \t]*+(?:from\b([\w. \t]*?)\b|from[ \t]*+([. \t]++))?import\b([^\n;]*+)", re.MULTILINE
)
_BY_NAME = re.compile(r"""\b(?:import_module|__import__)\(\s*+["']([\w.]++)["']""")
_FIRST_NAME = re.compile(r"(?:^|,)[ \t(]*+([\w.*]++)")


class Import(NamedTuple):
    module: str  # Without the dots that lead a relative import.
    level: int  # How many of those there are.
    names: tuple[str, ...]  # What `from` takes. A plain `import` has none.


def find_imports(text: str) -> list[Import]:
    """Every import, those inside functions too, and `importlib.import_module` with a name that is written out."""
    found = [Import(module, 0, ()) for module in _BY_NAME.findall(text)]
    for match in _IMPORT.finditer(bare_code(with_unix_lines(text))):
        origin, names = "".join((match[1] or match[2] or "").split()), tuple(_FIRST_NAME.findall(match[3]))
        if origin:
            module = origin.lstrip(".")
            found.append(Import(module, len(origin) - len(module), names))
        else:
            found += [Import(module, 0, ()) for module in names]
    return list(dict.fromkeys(found))


def absolute_name(module: str, level: int, package: str) -> str:
    """What an import in `package` names. Above the student's packages lie their modules, with the name ""."""
    base = package.split(".")[: max(0, package.count(".") + 2 - level)] if level else []
    return ".".join(filter(None, [*base, module]))


def top_of(name: str) -> str:
    return name.partition(".")[0]


def parents_of(name: str) -> Iterator[str]:
    """`a.b.c` gives `a.b` and `a`."""
    while name := name.rpartition(".")[0]:
        yield name


def endings_of(name: str) -> list[str]:
    """`a.b.c` gives `b.c` and `c`: what it is called without the folders that an editor put before it."""
    parts = name.split(".")[-20:]
    return [".".join(parts[index:]) for index in range(1, len(parts))]


def library_names(manifest: Manifest) -> set[str]:
    """What student code may import besides its own files and the given ones."""
    return {*sys.stdlib_module_names, *(name.replace("-", "_") for name in manifest.libraries)}


@dataclass(frozen=True)
class ImportRules:
    manifest: Manifest
    libraries: Collection[str]
    own: Collection[str]  # The student's modules and packages, and the given modules.
    mentions: Callable[[str, str], bool]  # Whether one of `own` may define a name.

    def meaning(self, name: str, fromlist: Sequence[str], importer: str) -> str:
        """`from hw1.bio import f`, as an editor writes it from the folder above, means `bio` if that has an `f`."""
        foreign = (*_ALWAYS_ALLOWED, *_WELL_KNOWN, *package_names(self.manifest.experiment_requires))
        top = top_of(name)
        if not fromlist or name in self.own or top in self.libraries or top in foreign:
            return name
        for ending in endings_of(name):
            if ending in self.own and ending != importer and all(self._offers(ending, part) for part in fromlist):
                return ending
        return name

    def refusal(self, name: str) -> str | None:
        """Why a module cannot be imported, if it cannot."""
        top = top_of(name)
        if top in self.libraries or top in self.own or top in _ALWAYS_ALLOWED:
            return None
        if top in (*self.manifest.modules, *self.manifest.earlier):
            return f"{top}.py is not among your files"
        allowed = ", ".join(["the standard library", *self.manifest.libraries])
        refused = f"{top} cannot be used in this assignment, which allows {allowed}"
        return refused if top in _WELL_KNOWN else f"{refused}. If you wrote it yourself, it is not among your files"

    def _offers(self, module: str, name: str) -> bool:
        return name == "*" or f"{module}.{name}" in self.own or self.mentions(module, name)
