"""`seqlab gather`: students' git repositories, as a class folder.

Nothing is checked out, so no hook, filter or link is followed.
"""

import base64
import errno
import os
import re
import shutil
import subprocess
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

import psutil

from seqcheck.core.text import one_line, tame
from seqlab.core.errors import UserError
from seqlab.core.files import write_atomically, write_tree
from seqlab.core.sheets import read_sheet
from seqlab.course.folder import Course
from seqlab.course.settings import SETTINGS, Settings
from seqlab.intake import limits
from seqlab.intake.entries import safe_id
from seqlab.intake.files import DOCUMENT, PICTURE
from seqlab.intake.layouts import GATHERED, Gathered, GatheredStudent, earlier_run

_HEADINGS = {
    "student": ("student", "studentid", "id"),
    "repository": ("repository", "repositoryurl", "repo", "repourl", "url"),
    "commit": ("commit", "commitid", "commithash", "commitsha", "sha", "hash"),
}
_AT_ONCE = 4
_INTERRUPTED = "Gathering was interrupted before this repository. Run it again."
TOKEN_VARIABLE = "SEQLAB_TOKEN"
SECONDS = 300  # For each git command.
FILES = 2_000
_WORK = (".py", ".ipynb", ".md", ".txt", ".zip")
_KEPT_VARIABLES = ("GIT_SSH", "GIT_SSL", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM")


@dataclass
class Listed:
    """A row of the list, and what came of it."""

    student: str
    address: str
    wanted: str  # The commit that the row names, if any.
    outcome: GatheredStudent = field(default_factory=lambda: GatheredStudent(problem=_INTERRUPTED))
    earlier: GatheredStudent | None = None  # The hand-in of an earlier run, if that is in time for this one.
    fetched: bool = False
    links: int = 0

    def for_record(self) -> GatheredStudent:
        if not (self.outcome.problem and self.earlier):
            return self.outcome
        flag = f"This hand-in is from an earlier gather, since the last one failed. {self.outcome.problem}"
        return self.earlier.model_copy(update={"flag": flag})

    def __str__(self) -> str:
        got = self.outcome
        if got.problem:
            return f"{self.student}: {got.problem}" + " The earlier hand-in stands." * bool(self.earlier)
        links = f" Links and submodules left out: {self.links}." if self.links else ""
        return f"{self.student}: commit {got.commit!s:.12} of {got.submitted_at:%Y-%m-%d %H:%M} UTC.{links}"


def gather(listing: Path, out: Path, deadline: str | None, ref: str | None) -> list[str]:
    """Write each student's files to `out`, and return the lines to print."""
    rows, cutoff = read_listing(listing), _read_deadline(deadline) if deadline else None
    if shutil.which("git") is None:
        raise UserError("This needs git, which is not installed.")
    before, listed = earlier_run(out, GATHERED, Gathered, "gather"), {row.student: row for row in rows}
    for name, got in before.students.items() if before else []:
        student, is_late = safe_id(name), cutoff and got.submitted_at and got.submitted_at > cutoff
        if student not in listed:
            shutil.rmtree(out / student, ignore_errors=True)
        elif not got.problem and not is_late and (out / student).is_dir():
            listed[student].earlier = got
    _record(out, rows)
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        list(pool.map(lambda row: _fetch(row, out, cutoff, ref), rows))
    _record(out, rows)
    for row in rows:
        if row.fetched and row.for_record().problem:
            shutil.rmtree(out / row.student, ignore_errors=True)
    lines = [tame(one_line(str(row), 500)) for row in rows]
    if not any(row.fetched for row in rows):
        raise UserError("\n".join([*lines, f"No repository could be fetched. Check the list and ${TOKEN_VARIABLE}."]))
    return [*lines, f"Gathered {sum(not row.outcome.problem for row in rows)} of {len(rows)} repositories into {out}."]


def _record(out: Path, rows: list[Listed]) -> None:
    record = Gathered(students={row.student: row.for_record() for row in rows})
    write_atomically(out / GATHERED, record.model_dump_json(indent=1) + "\n")


def read_listing(path: Path) -> list[Listed]:
    def is_header(cells: set[str]) -> bool:
        return all(cells.intersection(_HEADINGS[column]) for column in ("student", "repository"))

    sheet = read_sheet(path, is_header, "'student' and 'repository'")
    doubtful = [heading for heading in sheet.header if "commit" in heading.lower()]
    if doubtful and sheet.column(*_HEADINGS["commit"]) is None:
        raise UserError(f"{path}: if the column '{doubtful[0]}' holds commits, head it 'commit'. If not, remove it.")
    rows, lines = [], dict[str, int]()
    for line, cells in sheet.records(_HEADINGS).items():
        name, address, commit = cells.values()
        student = safe_id(name)
        if not name:
            raise UserError(f"{path}, line {line}: there is no student.")
        if (first := lines.setdefault(student.casefold(), line)) != line:
            raise UserError(f"{path}, line {line}: '{student}' is on line {first} too.")
        if re.match(r"(?i)https?://[^/]*@", address):
            raise UserError(f"{path}, line {line}: take the login out of the address, and use ${TOKEN_VARIABLE}.")
        local = address and not re.match(r"[^/\\]{2,}:", address)  # Neither a URL nor host:path.
        rows.append(Listed(student, str(path.parent.resolve() / address) if local else address, commit))
    if not rows:
        raise UserError(f"{path} lists no students.")
    return rows


def _read_deadline(text: str) -> datetime:
    inside = any((folder / SETTINGS).is_file() for folder in [Path.cwd(), *Path.cwd().parents])
    settings = Course.find().settings if inside else Settings(format=1)
    try:
        time = settings.read_time(text)
    except ValueError as error:
        raise UserError(f"--deadline: {error}.") from None
    # As with a due date, all of the minute 23:59 is on time, unless the seconds are given.
    return time if re.search(r":\d\d:\d\d", text) or time.second else time.replace(second=59)


def _fetch(row: Listed, out: Path, deadline: datetime | None, ref: str | None) -> None:
    with tempfile.TemporaryDirectory(prefix="seqlab-gather-") as scratch:
        repository, got = Repository(Path(scratch, "clone")), row.outcome
        try:
            if not row.address:
                raise Unusable("No repository is listed.")
            repository.clone(row.address)
            row.fetched = True
            got.commit = repository.exact(row.wanted) if row.wanted else repository.latest(ref, deadline)
            got.submitted_at = repository.date(got.commit)
            files, row.links = repository.files(got.commit)
            with tempfile.TemporaryDirectory(dir=out, prefix=".") as beside:  # The earlier files go only at the end.
                (fresh := Path(beside, "new")).mkdir()
                write_tree(fresh, files)
                if (out / row.student).exists():
                    (out / row.student).rename(Path(beside, "old"))
                fresh.rename(out / row.student)
            got.problem = None
        except Unusable as reason:
            got.problem = one_line(str(reason), 300)
        except OSError as error:
            if error.errno not in (errno.ENAMETOOLONG, errno.EEXIST, errno.EISDIR, errno.ENOTDIR, errno.EINVAL):
                raise UserError(f"{out / row.student} cannot be written: {error.strerror}.") from None
            got.problem = f"The commit has a file name that cannot be used: {error.strerror}."


class Unusable(Exception):
    """Why a repository gives no hand-in. The text is fit for the student to read."""


@dataclass(frozen=True)
class Repository:
    folder: Path  # A bare clone.

    def clone(self, address: str) -> None:
        self._git("clone", "--bare", "--quiet", "--no-local", "--template=", "--", address, str(self.folder))

    def exact(self, prefix: str) -> str:
        """The commit with this id. A branch or tag that is named like the id is never taken for it."""
        if not re.fullmatch(r"[0-9a-fA-F]{4,64}", prefix):
            raise Unusable(f"'{prefix}' is not the id of a commit.")
        objects = self._git("rev-parse", f"--disambiguate={prefix.lower()}").decode().split()
        commits = [name for name in objects if self._git("cat-file", "-t", name).strip() == b"commit"]
        if len(commits) != 1:
            raise Unusable(f"The repository has {'more than one' if commits else 'no'} commit {prefix}.")
        return commits[0]

    def latest(self, ref: str | None, deadline: datetime | None) -> str:
        """The last commit of a branch up to the deadline. Work on another branch counts from when it was merged."""
        try:
            tip = self._git("rev-parse", "--verify", "--end-of-options", f"{ref or 'HEAD'}^{{commit}}").decode().strip()
        except Unusable:
            raise Unusable(f"The repository has no {f'branch, tag or commit {ref}' if ref else 'commits'}.") from None
        before = [f"--min-age={int(deadline.timestamp())}"] if deadline else []
        if commit := self._git("rev-list", "-1", "--first-parent", *before, tip).decode().strip():
            return commit
        raise Unusable("The repository has no commit from before the deadline.")

    def date(self, commit: str) -> datetime:
        try:
            return datetime.fromtimestamp(int(self._git("rev-list", "-1", "--timestamp", commit).split()[0]), UTC)
        except (ValueError, OverflowError, OSError):
            raise Unusable(f"Commit {commit} has an impossible date.") from None

    def files(self, commit: str) -> tuple[dict[str, bytes], int]:
        """The files that could be a hand-in, by path, and the number of links and submodules left out."""
        wanted, papers, links = {}, {}, 0
        for entry in self._git("ls-tree", "-r", "-z", "-l", commit).split(b"\0")[:-1]:
            details, _, path = entry.decode(errors="replace").partition("\t")
            mode, _, blob, size = details.split()
            if not mode.startswith("100"):
                links += 1
            elif _is_in_sight(path) and path.lower().endswith(_WORK):
                wanted[path] = blob, int(size)
            elif _is_in_sight(path) and int(size) <= limits.PAPER_BYTES:
                papers[path] = blob, int(size)
        if len(wanted) > FILES or sum(size for _, size in wanted.values()) > limits.ARCHIVE_BYTES:
            raise Unusable(f"The commit has over {FILES:,} files, or {limits.ARCHIVE_BYTES // limits.MB} MB, of code.")
        for kind, most in ((DOCUMENT, limits.PAPERS), (PICTURE, limits.PICTURES)):
            shallowest = sorted(filter(kind.search, papers), key=lambda path: path.count("/"))
            wanted |= {path: papers[path] for path in shallowest[:most]}
        blobs = "".join(f"{blob}\n" for blob, _ in wanted.values())
        data = self._git("cat-file", "--batch", stdin=blobs, most=sum(size for _, size in wanted.values()) + limits.MB)
        files, end = {}, 0
        for path, (_, length) in wanted.items():
            start = data.index(b"\n", end) + 1
            files[path], end = data[start : start + length], start + length + 1
        return files, links

    def _git(self, command: str, *arguments: str, stdin: str = "", most: int = limits.ARCHIVE_INDEX_BYTES) -> bytes:
        """Run git within a time, and read at most so many bytes: a small repository can list billions of files."""
        place = [] if command == "clone" else [f"--git-dir={self.folder}"]
        with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as errors:
            given.write(stdin.encode())
            given.seek(0)
            line, env = ["git", *place, command, *arguments], _environment(with_token=command == "clone")
            with subprocess.Popen(line, stdin=given, stdout=subprocess.PIPE, stderr=errors, env=env) as process:
                assert process.stdout is not None
                timer = threading.Timer(SECONDS, _kill, [process.pid])
                timer.start()
                output = process.stdout.read(most + 1)
                timer.cancel()
            if len(output) > most:
                raise Unusable("The commit lists too many files.")
            if process.returncode:
                errors.seek(0)
                said = errors.read(10_000).decode(errors="replace").strip().split("\n")
                reason = next((text for text in said if text.startswith("fatal: ")), said[-1]).removeprefix("fatal: ")
                reason = f"it was stopped, at the limit of {SECONDS} seconds" if process.returncode < 0 else reason
                raise Unusable(f"git could not read the repository: {_without_secrets(reason).rstrip('.')}.")
            return output


def _is_in_sight(path: str) -> bool:
    parts = path.split("/")
    if any(not part or part.startswith(".") or part == "site-packages" for part in parts):
        return False
    return not ("\\" in path or (os.name == "nt" and ":" in path))


def _environment(with_token: bool) -> dict[str, str]:
    """The token goes in a header that git sends to one host only, since students may have supplied the addresses."""
    names = [
        name for name in os.environ if name.startswith(_KEPT_VARIABLES) or not name.startswith(("GIT_", "SEQLAB_"))
    ]
    env = {name: os.environ[name] for name in names}
    settings = {"core.hooksPath": os.devnull}
    if with_token and _token():
        host = (os.environ.get("GITHUB_SERVER_URL") or "https://github.com").rstrip("/")
        settings[f"http.{host}/.extraHeader"] = f"Authorization: Basic {_credential()}"
    for index, (key, value) in enumerate(settings.items()):
        env |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
    env |= {"GIT_CONFIG_COUNT": str(len(settings)), "GIT_ALLOW_PROTOCOL": "https:ssh:file", "LC_ALL": "C"}
    return env | {"GIT_TERMINAL_PROMPT": "0", "GIT_NO_REPLACE_OBJECTS": "1"}


def _token() -> str:
    return os.environ.get(TOKEN_VARIABLE, "").strip()


def _credential() -> str:
    return base64.b64encode(f"x-access-token:{_token()}".encode()).decode()


def _without_secrets(text: str) -> str:
    return text.replace(_credential(), "***").replace(_token(), "***") if _token() else text


def _kill(pid: int) -> None:
    with suppress(psutil.Error):
        for process in [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]:
            with suppress(psutil.Error):
                process.kill()
