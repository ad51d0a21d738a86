"""Finding the release that a course began from, and deciding what becomes of each file. Nothing here writes to it."""

import json
import re
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path, PurePosixPath

from packaging.utils import InvalidWheelFilename, parse_wheel_filename
from packaging.version import Version

from seqcheck.core.manifest import MANIFEST
from seqcheck.source.program import text_of
from seqlab import __version__
from seqlab.authoring.new_course import SIDES, VENDOR, course_files
from seqlab.authoring.upgrade import merging
from seqlab.authoring.upgrade.conversion import convert_names, convert_probes
from seqlab.authoring.upgrade.merging import fingerprint, normal
from seqlab.core.errors import UserError
from seqlab.core.files import under, write_tree
from seqlab.core.package import BUNDLED
from seqlab.core.templates import template_files
from seqlab.course.folder import ANSWERS, Course
from seqlab.course.settings import SETTINGS
from seqlab.course.uses import holds_probes, retired_names, taken_from
from seqlab.grading.grader import Grader

WORK = "upgrades"  # In the course: drafts of conflicts, backups, and the changes of an upgrade that is under way.
DRAFTS = f"{WORK}/conflicts"
_TEMPLATES = "seqlab/templates/course"
_EARLIER = Path(__file__).with_name("releases")
_TESTS = re.compile(r"(assignments/[^/]+/tests|solutions/[^/]+/hidden|solutions/common)/.*\.py")
_CONVERSIONS = {
    "call": "it defines `call` itself",
    "checks": "seqcheck.checks has a new name",
    "smallest": "its @smallest searches are gone, since examples now come from the public cases",
}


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


def _find_origin(root: Path, yours: dict[str, bytes], new: Edition) -> Edition:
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


class Fate(StrEnum):
    SAME = "same"
    REPLACED = "replaced"
    ADDED = "added"
    REMOVED = "removed"
    KEPT = "kept"
    MERGED = "merged"
    SETTLED = "settled"
    CONVERTED = "converted"
    CONFLICT = "conflict"


@dataclass(frozen=True)
class Decision:
    fate: Fate
    content: bytes | None  # None for no file. In a conflict, the draft with its markers, if there can be one.
    reason: str = ""
    shown: list[str] = field(default_factory=list)


@dataclass
class Proposal:
    root: Path
    origin: Edition
    new: Edition
    on_disk: dict[str, bytes]
    decisions: dict[str, Decision] = field(default_factory=dict)

    def named(self, fate: Fate) -> list[str]:
        return [name for name, decision in self.decisions.items() if decision.fate == fate]

    def yours(self, name: str) -> bytes | None:
        return normal(self.on_disk[name]) if name in self.on_disk else None

    @property
    def changes(self) -> dict[str, bytes | None]:
        """The files to write, with the line ends that they had, and None for those to remove."""
        changes = {}
        for name, decision in self.decisions.items():
            content = decision.content
            if decision.fate != Fate.CONFLICT and content != self.yours(name):
                changes[name] = content and merging.with_line_ends_of(self.on_disk.get(name, b""), content)
        return changes

    @property
    def result(self) -> dict[str, bytes]:
        return {name: content for name, content in (self.on_disk | self.changes).items() if content is not None}

    def draft_path(self, name: str) -> Path:
        """Named for both sides, so that a draft is never used once either has changed."""
        sides = fingerprint((self.yours(name) or b"") + self.new.files.get(name, b"")) or ""
        path = self.root / DRAFTS / name
        return path.with_stem(f"{path.stem}.{sides[:6]}")


def propose(course: Course, new: Edition, keep: list[str], take: list[str]) -> Proposal:
    """`keep` and `take` are files or folders, whose conflicts are settled for the instructor's side or the new one."""
    root = course.root
    on_disk = course_files(root) | {name: (root / name).read_bytes() for name in new.files if (root / name).is_file()}
    proposal = Proposal(root, _find_origin(root, on_disk, new), new, on_disk)
    on_disk |= {name: (root / name).read_bytes() for name in proposal.origin.fingerprints if (root / name).is_file()}
    generated = _generated_now(course)
    for name in _names_to_decide(proposal):
        proposal.decisions[name] = _decide(proposal, name, generated)
    _settle(proposal, keep, take)
    if not proposal.named(Fate.CONFLICT):
        _convert(proposal)
        _try_out(proposal)
    return proposal


@contextmanager
def scratch_course(files: dict[str, bytes]) -> Iterator[Course]:
    """A copy of the course in a scratch folder. An error in it names files as the course itself has them."""
    with tempfile.TemporaryDirectory() as folder:
        write_tree(Path(folder), files)
        try:
            yield Course(Path(folder))
        except UserError as error:
            problem = str(error).replace(f"{folder}/", "")
            raise UserError(f"Nothing was changed, because the upgraded course would not load.\n{problem}") from None


def _assignment_of(name: str) -> str | None:
    parts = PurePosixPath(name).parts
    return parts[1] if len(parts) > 2 and parts[0] in SIDES else None


def _names_to_decide(proposal: Proposal) -> list[str]:
    """The files of either release, but for the settings and for assignments that the instructor has removed."""
    began_with = {_assignment_of(name) for name in proposal.origin.fingerprints if name.endswith(f"/{MANIFEST}")}
    removed = {hw for hw in began_with if f"assignments/{hw}/{MANIFEST}" not in proposal.on_disk}
    names = (proposal.origin.fingerprints.keys() | proposal.new.files.keys()) - {SETTINGS}
    if removed == began_with:  # The course is all the instructor's own, and gains nothing that it did not have.
        names &= proposal.on_disk.keys()
        if not proposal.origin.files:  # Without a wheel, nothing shows that an unfamiliar file ever came from seqlab.
            names = {
                name for name in names if fingerprint(proposal.on_disk[name]) == proposal.origin.fingerprints.get(name)
            }
    return sorted(name for name in names if _assignment_of(name) not in removed)


def _decide(proposal: Proposal, name: str, generated: dict[str, bytes]) -> Decision:
    yours, new, began_as = proposal.yours(name), proposal.new.files.get(name), proposal.origin.fingerprints.get(name)
    if yours == new:
        return Decision(Fate.SAME, yours)
    if fingerprint(yours) == began_as or (yours is not None and yours == generated.get(name)):
        return _following(yours, new)
    if fingerprint(new) == began_as or (yours is None and not _assignment_of(name)):
        return Decision(Fate.KEPT, yours, "you deleted it" if yours is None else "")
    if yours is None:
        if new is not None and _source_of(proposal, name):
            return _following(yours, new)
        return Decision(Fate.CONFLICT, None, "you deleted it, and the new version changes it")
    edits = merging.difference(proposal.origin.files[name], yours) if name in proposal.origin.files else []
    if new is None:
        return Decision(Fate.CONFLICT, None, f"you edited it, and the new version {_removal(proposal, name)}", edits)
    if source := _source_of(proposal, name):
        return Decision(Fate.CONFLICT, None, f"you edited it, but it is generated: make the edit in {source}", edits)
    return _merge(proposal, name, yours, new)


def _following(yours: bytes | None, new: bytes | None) -> Decision:
    if yours == new:
        return Decision(Fate.SAME, yours)
    return Decision(Fate.REMOVED if new is None else Fate.ADDED if yours is None else Fate.REPLACED, new)


def _removal(proposal: Proposal, name: str) -> str:
    added = map(PurePosixPath, proposal.new.files.keys() - proposal.origin.fingerprints.keys())
    beside = sorted(path.name for path in added if path.parent == PurePosixPath(name).parent)
    return f"removes it and adds {', '.join(beside)} beside it" if beside else "removes it"


def _source_of(proposal: Proposal, name: str) -> str | None:
    """The file that a stub or an answer sheet is generated from."""
    path = PurePosixPath(name)
    if path.parent.parent.name != "assignments":
        return None
    source = str(path.with_name(MANIFEST)) if path.name == ANSWERS else f"solutions/{path.parent.name}/{path.name}"
    return source if source in proposal.new.files and path.parent.name != "common" else None


def _merge(proposal: Proposal, name: str, yours: bytes, new: bytes) -> Decision:
    original = proposal.origin.files.get(name)
    if merging.is_binary(yours + new):
        return Decision(Fate.CONFLICT, None, "you and the new version both changed it, and it is not text")
    if name == ".gitignore":
        return Decision(Fate.MERGED, merging.merge_rules(original or b"", yours, new))
    if original is None:
        missing = "its original is gone with the wheel" if name in proposal.origin.fingerprints else "you both added it"
        draft = merging.merge_lines(b"", yours, new) if yours else merging.marked(yours, new)
        reason = f"it differs from the new version's, and {missing}"
        return Decision(Fate.CONFLICT, draft, reason, merging.marked_parts(draft))
    by_keys = merging.merge_manifest(original, yours, new) if name.endswith(f"/{MANIFEST}") else None
    merged = by_keys or merging.merge_lines(original, yours, new)
    if merging.has_markers(merged):
        reason = "you and the new version changed the same lines"
        return Decision(Fate.CONFLICT, merged, reason, merging.marked_parts(merged))
    if error := merging.syntax_error(name, merged):
        reason = f"your edits and the new version's do not parse together ({error})"
        return Decision(Fate.CONFLICT, merging.marked(yours, new), reason, merging.difference(original, yours))
    return Decision(Fate.MERGED, merged)


def _settle(proposal: Proposal, keep: list[str], take: list[str]) -> None:
    conflicts = proposal.named(Fate.CONFLICT)
    for place in [*keep, *take]:
        if not any(PurePosixPath(name).is_relative_to(place) for name in conflicts):
            raise UserError(f"There is no conflict in {place}. 'seqlab upgrade --dry-run' lists them.")
    if both := set(keep) & set(take):
        raise UserError(f"{min(both)} is given to both --keep and --take.")
    for name in conflicts:
        places = [place for place in [*keep, *take] if PurePosixPath(name).is_relative_to(place)]
        nearest = max(places, key=lambda place: len(PurePosixPath(place).parts), default=None)
        path = proposal.draft_path(name)
        if nearest in keep:
            proposal.decisions[name] = Decision(Fate.KEPT, proposal.yours(name), "--keep")
        elif nearest in take:
            proposal.decisions[name] = Decision(Fate.SETTLED, proposal.new.files.get(name), "--take")
        elif path.is_file() and not merging.has_markers(draft := normal(path.read_bytes())):
            if error := merging.syntax_error(name, draft):
                raise UserError(f"{path} does not parse: {error}")
            proposal.decisions[name] = Decision(Fate.SETTLED, draft, "your draft")


def _convert(proposal: Proposal) -> None:
    """Rewrite the instructor's own tests where they use what only version 1.0 had."""
    files = {name: content for name, content in proposal.result.items() if _TESTS.fullmatch(name)}
    texts = {name: text_of(normal(content)) for name, content in files.items()}
    for name, text in texts.items():
        if retired := retired_names(text):
            reason = "; ".join(_CONVERSIONS[word] for word in sorted(retired))
            converted = convert_names(text, taken_from(PurePosixPath(name).stem, texts.values()))
            for word in retired_names(converted):
                raise UserError(f"Nothing was changed. Import `{word}` at the top of {name}, so that it is converted.")
            proposal.decisions[name] = Decision(Fate.CONVERTED, converted.encode(), reason)
    for name, text in texts.items():
        if holds_probes(path := PurePosixPath(name), text):
            with scratch_course(proposal.result) as copy:
                cases = convert_probes(copy, path.parts[1]).encode()
            proposal.decisions[name] = Decision(Fate.CONVERTED, None, "its probes are now in cases.py")
            proposal.decisions[str(path.with_name("cases.py"))] = Decision(Fate.CONVERTED, cases)


def _generated(course: Course, hw: str) -> dict[str, bytes]:
    files = {name: content.encode() for name, content in course.unchecked(hw).generated.items()}
    return under(f"assignments/{hw}", files)


def _generated_now(course: Course) -> dict[str, bytes]:
    """The stubs of the course as it stands. One that matches has not been edited, though its reference may have."""
    files: dict[str, bytes] = {}
    for hw in course.names:
        with suppress(UserError):
            files |= _generated(course, hw)
    return files


def _with_own_tests(proposal: Proposal) -> set[str]:
    """The assignments in which the instructor's tests will meet new helpers, which may lack what they import."""
    tests = {name: content for name, content in proposal.result.items() if _TESTS.fullmatch(name)}
    own = {_assignment_of(name) for name, content in tests.items() if normal(content) != proposal.new.files.get(name)}
    renewed = {_assignment_of(name) for name in proposal.changes if name.endswith(".py")}
    return {hw for hw in own & renewed if hw}


def _try_out(proposal: Proposal) -> None:
    """Load a copy of the upgraded course, and generate its stubs from the merged references."""
    shipped = {_assignment_of(name) for name in _names_to_decide(proposal)}
    stubs: dict[str, bytes] = {}
    with scratch_course(proposal.result) as copy:
        copy.settings  # noqa: B018 - Reading them is the check.
        for hw in copy.names:
            copy.assignment(hw)  # It raises if the assignment could not be graded.
            stubs |= _generated(copy, hw)
        for hw in _with_own_tests(proposal) & {*copy.names}:
            with Grader.for_own_code(copy.assignment(hw)) as grader:
                grader.start()
    for name, stub in stubs.items():
        if _assignment_of(name) in shipped and name not in proposal.named(Fate.KEPT):
            proposal.decisions[name] = _following(proposal.yours(name), stub)
