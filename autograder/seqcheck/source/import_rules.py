"""What an import in student code may mean: a library, one of their files, or nothing that they may use."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from seqcheck.core.manifest import Manifest, package_names
from seqcheck.source.imports import endings_of, top_of

_ALWAYS_ALLOWED = ("typing_extensions", "seqcheck")
# Their modules are named like anyone's, as `sklearn.metrics` is, and no student's folder is named like them.
_WELL_KNOWN = ("jax", "keras", "matplotlib", "numpy", "pandas", "scipy", "sklearn", "tensorflow", "torch")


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
