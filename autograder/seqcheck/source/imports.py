"""What a text imports, read without parsing it, and the names that its imports stand for."""

import re
import sys
from collections.abc import Iterator
from typing import NamedTuple

from seqcheck.core.manifest import Manifest
from seqcheck.source.blocks import bare_code, with_unix_lines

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
