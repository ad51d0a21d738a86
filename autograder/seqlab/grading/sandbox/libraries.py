"""What a worker may import and read: the standard library, the permitted packages, and what those need."""

import importlib.metadata
import importlib.util
import os
import site
import sys
import sysconfig
from collections.abc import Iterator
from importlib.machinery import ModuleSpec
from pathlib import Path
from typing import Any

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

_SYSTEM = ["/etc/ld.so.cache", "/dev/urandom", "/proc/cpuinfo", "/sys/devices/system/cpu"]


def package_paths(names: list[str]) -> set[Path]:
    """The top-level files and folders of the installed packages among `names`, and of their dependencies."""
    paths: set[Path] = set()
    seen, queue = set(), [(name, "") for name in [*names, "typing_extensions"]]
    for name, extra in queue:
        if (key := (canonicalize_name(name), extra)) in seen:
            continue
        seen.add(key)
        try:
            package = importlib.metadata.distribution(name)
        except importlib.metadata.PackageNotFoundError:
            continue
        tops = {line.split(",")[0].split("/")[0] for line in (package.read_text("RECORD") or name).splitlines()}
        paths |= {Path(str(package.locate_file(top))) for top in tops - {"", "..", "__pycache__", "bin", "share"}}
        for needed in map(Requirement, package.requires or []):
            if needed.marker is None or needed.marker.evaluate({"extra": extra}):
                queue += [(needed.name, wanted) for wanted in ["", *needed.extras]]
    return paths


def readable_paths(packages: set[Path], secrets: list[Path]) -> list[Path]:
    """Landlock only allows. So a folder that holds something forbidden is allowed entry by entry, around it."""
    standard = {Path(sysconfig.get_path("stdlib")).resolve(), Path(sysconfig.get_config_var("DESTSHARED")).resolve()}
    sites = {Path(path).resolve() for path in [*site.getsitepackages(), site.getusersitepackages()]}
    sites |= {folder / name for folder in standard for name in ("site-packages", "dist-packages")}
    maps = Path("/proc/self/maps").read_text().splitlines()
    loaded = {Path(line[line.index("/") :]).parent for line in maps if ".so" in line and "/" in line}
    system = {folder for folder in loaded if not {"site-packages", "dist-packages"} & set(folder.parts)}
    forbidden = {*secrets, *sites, *(path for folder in system for path in folder.glob("python*") if path.is_dir())}
    found = [path for root in system - standard for path in _around(root, forbidden)]
    for root in [*standard, *packages, *map(Path, _SYSTEM)]:
        found += _around(root.resolve(), forbidden - standard)
    return found


def _around(path: Path, forbidden: set[Path]) -> Iterator[Path]:
    if path in forbidden or not path.exists():
        return
    if inside := {other for other in forbidden if other.is_relative_to(path)}:
        for entry in path.iterdir():
            if not entry.is_symlink():
                yield from _around(entry, inside)
    else:
        yield path


class PermittedImports:
    """Finds top-level modules in place of `sys.path`, whose folders a worker may not list."""

    def __init__(self, packages: set[Path]) -> None:
        sysconfig.get_config_vars()  # It imports a module whose name is on no list.
        names = {path.name.partition(".")[0] for path in packages} | sys.stdlib_module_names
        self.specs = {name: importlib.util.find_spec(name) for name in names - set(sys.modules) if name.isidentifier()}

    def install(self) -> None:
        sys.path.clear()
        sys.meta_path.append(self)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return self.specs.get(name)


def reach_through_descriptors() -> None:
    """Keep libraries importable after a change of user, even where a closed folder lies above them."""
    for index, entry in enumerate(sys.path):
        folder = Path(entry)
        if folder.name == "autograder" or not folder.is_dir():
            continue
        if all(parent.stat().st_mode & 0o001 for parent in folder.resolve().parents):
            continue
        sys.path[index] = f"/proc/self/fd/{os.open(folder, os.O_PATH)}"
        for name, module in list(sys.modules.items()):
            if vars(module).get("__path__") == [inner := str(folder.joinpath(*name.split(".")))]:
                module.__path__ = [inner.replace(entry, sys.path[index], 1)]
