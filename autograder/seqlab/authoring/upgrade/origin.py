"""The release that a course began from, and the one that is installed."""

import json
import zipfile
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from packaging.utils import InvalidWheelFilename, parse_wheel_filename
from packaging.version import Version

from seqlab import __version__
from seqlab.authoring.new_course import VENDOR, course_files
from seqlab.authoring.upgrade.merging import fingerprint, normal
from seqlab.core.errors import UserError
from seqlab.core.package import BUNDLED
from seqlab.core.templates import template_files
from seqlab.course.folder import Course

_TEMPLATES = "seqlab/templates/course"
_EARLIER = Path(__file__).with_name("releases")


@dataclass(frozen=True)
class Edition:
    """What `seqlab init` wrote in one version. Where its wheel is gone, only the fingerprints are known."""

    version: str
    fingerprints: dict[str, str | None]
    files: dict[str, bytes]

    @staticmethod
    def of(version: str, files: dict[str, bytes]) -> "Edition":
        return Edition(version, {n: fingerprint(c) for n, c in files.items()}, {n: normal(c) for n, c in files.items()})

    @staticmethod
    def installed() -> "Edition":
        return Edition.of(__version__, template_files("course") | course_files(Course.bundled().root))


def wheels(root: Path) -> dict[Path, Version]:
    found = {}
    for path in sorted((root / VENDOR).glob("seqlab-*.whl")):
        with suppress(InvalidWheelFilename):
            found[path] = parse_wheel_filename(path.name)[1]
    return found


def wheel_files(path: Path) -> dict[str, bytes]:
    """Empty for a damaged wheel, such as a pointer that Git LFS left in its place."""
    with suppress(zipfile.BadZipFile, zlib.error, FileNotFoundError), zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist() if ".." not in name and name[-1] != "/"}
    return {}


def find_origin(root: Path, yours: dict[str, bytes], new: Edition) -> Edition:
    """The release with the most files in common with the course. A wheel can be missing, or be there by mistake."""
    vendored = wheels(root)
    for path, version in vendored.items():
        if version > Version(new.version):
            raise UserError(
                f"This course is at seqlab {version}, and {new.version} is installed. A course cannot be downgraded. "
                f"Install its version with: pip install '{path}'"
            )
    candidates = [_in_wheel(path, str(version)) for path, version in vendored.items()]
    candidates = [release for release in candidates if release.files]
    candidates += [_remembered(path) for path in sorted(_EARLIER.glob("*.json"))]
    candidates.append(new)
    present = {(name, fingerprint(content)) for name, content in yours.items()}
    return max(candidates, key=lambda release: len(present & release.fingerprints.items()))


def _in_wheel(path: Path, version: str) -> Edition:
    files = {}
    for name, content in wheel_files(path).items():
        for folder in (BUNDLED, _TEMPLATES):
            if name.startswith(f"{folder}/"):
                files[name.removeprefix(folder).lstrip("/")] = content
    return Edition.of(version, files)


def _remembered(path: Path) -> Edition:
    return Edition(path.stem, json.loads(path.read_bytes())["fingerprints"], {})
