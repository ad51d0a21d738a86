"""`seqlab gather`: students' git repositories, as a class folder."""

import errno
import json
import re
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from seqcheck.core.text import one_line, tame
from seqlab.core.errors import UserError
from seqlab.core.files import write_atomically, write_tree
from seqlab.core.sheets import read_sheet
from seqlab.course.folder import Course
from seqlab.course.settings import SETTINGS, Settings
from seqlab.intake.entries import safe_id
from seqlab.intake.layouts import GATHERED
from seqlab.intake.repository import TOKEN_VARIABLE, Repository, Unusable

_STUDENT = ("student", "studentid", "id")
_REPOSITORY = ("repository", "repositoryurl", "repo", "repourl", "url")
_COMMIT = ("commit", "commitid", "commithash", "commitsha", "sha", "hash")
_AT_ONCE = 4
Entry = dict[str, str | None]  # What the record says of one student.


@dataclass
class Listed:
    """A row of the list, and what came of it."""

    student: str
    address: str
    wanted: str  # The commit that the row names, if any.
    fetched: bool = False
    commit: str | None = None
    submitted_at: datetime | None = None
    problem: str | None = "Gathering was interrupted before this repository. Run it again."
    links: int = 0


def gather(listing: Path, out: Path, deadline: str | None, ref: str | None) -> list[str]:
    """Write each student's files to `out`, and return the lines to print."""
    rows, cutoff = read_listing(listing), _read_deadline(deadline) if deadline else None
    if shutil.which("git") is None:
        raise UserError("This needs git, which is not installed.")
    earlier = _gathered_before(out)
    for student in earlier.keys() - {row.student for row in rows}:
        shutil.rmtree(out / student, ignore_errors=True)
    earlier = {student: entry for student, entry in earlier.items() if _would_do(entry, cutoff)}
    _record(out, rows, earlier)
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        list(pool.map(lambda row: _fetch(row, out, cutoff, ref), rows))
    _record(out, rows, earlier)
    for row in rows:
        if row.fetched and row.problem and not _stands(row, earlier, out):
            shutil.rmtree(out / row.student, ignore_errors=True)
    lines = [tame(one_line(_describe(row, _stands(row, earlier, out)), 500)) for row in rows]
    if not any(row.fetched for row in rows):
        raise UserError("\n".join([*lines, f"No repository could be fetched. Check the list and ${TOKEN_VARIABLE}."]))
    return [*lines, f"Gathered {sum(not row.problem for row in rows)} of {len(rows)} repositories into {out}."]


def read_listing(path: Path) -> list[Listed]:
    def is_header(cells: set[str]) -> bool:
        return bool(cells.intersection(_STUDENT) and cells.intersection(_REPOSITORY))

    sheet = read_sheet(path, is_header, "'student' and 'repository'")
    columns = [sheet.column(*names) for names in (_STUDENT, _REPOSITORY, _COMMIT)]
    unused = [heading for index, heading in enumerate(sheet.header) if index not in columns]
    if columns[-1] is None and (doubtful := [heading for heading in unused if "commit" in heading.lower()]):
        raise UserError(f"{path}: if the column '{doubtful[0]}' holds commits, head it 'commit'. If not, remove it.")
    rows, lines = [], dict[str, int]()
    for row in sheet.rows:
        name, address, commit = ("" if column is None else row.cells[column] for column in columns)
        student = safe_id(name)
        if not name:
            raise UserError(f"{path}, line {row.line}: there is no student.")
        if (first := lines.setdefault(student.casefold(), row.line)) != row.line:
            raise UserError(f"{path}, line {row.line}: '{student}' is on line {first} too.")
        if re.match(r"(?i)https?://[^/]*@", address):
            raise UserError(f"{path}, line {row.line}: take the login out of the address, and use ${TOKEN_VARIABLE}.")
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


def _gathered_before(out: Path) -> dict[str, Entry]:
    """The entries of an earlier run. Any other folder that holds something is refused, and so left as it is."""
    if not out.exists() or (out.is_dir() and not any(out.iterdir())):
        return {}
    try:
        record = json.loads((out / GATHERED).read_bytes())
        if record["format"] == 1:
            return {safe_id(student): dict(entry) for student, entry in record["students"].items()}
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        pass
    raise UserError(f"{out} holds files that this 'seqlab gather' did not write. Choose another folder for --out.")


def _fetch(row: Listed, out: Path, deadline: datetime | None, ref: str | None) -> None:
    with tempfile.TemporaryDirectory(prefix="seqlab-gather-") as scratch:
        repository = Repository(Path(scratch, "clone"))
        try:
            if not row.address:
                raise Unusable("No repository is listed.")
            repository.clone(row.address)
            row.fetched = True
            row.commit = repository.exact(row.wanted) if row.wanted else repository.latest(ref, deadline)
            row.submitted_at = repository.date(row.commit)
            files, row.links = repository.files(row.commit)
            with tempfile.TemporaryDirectory(dir=out, prefix=".") as beside:  # The earlier files go only at the end.
                (fresh := Path(beside, "new")).mkdir()
                write_tree(fresh, files)
                if (out / row.student).exists():
                    (out / row.student).rename(Path(beside, "old"))
                fresh.rename(out / row.student)
            row.problem = None
        except Unusable as reason:
            row.problem = one_line(str(reason), 300)
        except OSError as error:
            if error.errno not in (errno.ENAMETOOLONG, errno.EEXIST, errno.EISDIR, errno.ENOTDIR, errno.EINVAL):
                raise UserError(f"{out / row.student} cannot be written: {error.strerror}.") from None
            row.problem = f"The commit has a file name that cannot be used: {error.strerror}."


def _would_do(entry: Entry, deadline: datetime | None) -> bool:
    """Whether an earlier run got a hand-in that is in time for this one."""
    time = entry.get("submitted_at")
    return not entry.get("problem") and not (deadline and time and datetime.fromisoformat(time) > deadline)


def _stands(row: Listed, earlier: dict[str, Entry], out: Path) -> bool:
    """Whether this repository has failed, and an earlier run got a hand-in from it."""
    return bool(row.problem) and row.student in earlier and (out / row.student).is_dir()


def _record(out: Path, rows: list[Listed], earlier: dict[str, Entry]) -> None:
    students: dict[str, Entry] = {}
    for row in rows:
        if _stands(row, earlier, out):
            flag = f"This hand-in is from an earlier gather, since the last one failed. {row.problem}"
            students[row.student] = earlier[row.student] | {"flag": flag}
        else:
            time = row.submitted_at.isoformat() if row.submitted_at else None
            students[row.student] = {"submitted_at": time, "commit": row.commit, "problem": row.problem}
    write_atomically(out / GATHERED, json.dumps({"format": 1, "students": students}, indent=1) + "\n")


def _describe(row: Listed, stands: bool) -> str:
    if row.problem:
        return f"{row.student}: {row.problem}" + " The earlier hand-in stands." * stands
    links = f" Links and submodules left out: {row.links}." if row.links else ""
    return f"{row.student}: commit {row.commit!s:.12} of {row.submitted_at:%Y-%m-%d %H:%M} UTC.{links}"
