"""Grading a class: in parallel, and only what has changed. It is the only command that gives scores."""

import hashlib
import os
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Protocol

from seqcheck.core.suite import PUBLIC_SEED
from seqlab.core.errors import GraderFault, UserError, require_extra, some
from seqlab.core.exercise_result import Level
from seqlab.core.files import PARTIAL, nearby, relative, write_atomically
from seqlab.core.result import HISTORY, RESULT, Result
from seqlab.course.folder import SEED_FILE, SEED_VARIABLE, Assignment
from seqlab.intake.submission import Submission
from seqlab.integrity.verbatim import verbatim_flags
from seqlab.marks.adjustments import TestName, voided_tests
from seqlab.marks.graded import Graded, folders_of, is_graded, read_graded, read_tables, settle
from seqlab.marks.policy import Policy, StaffTables
from seqlab.marks.record import GRADED, Record, RecordedHandIn, RecordedSource, TermMemory, path_in
from seqlab.marks.totals import FLAG
from seqlab.reports.summary import write_summary
from seqlab.runs.kept import Kept, kept_files, replace_hand_in
from seqlab.runs.keys import Key, digest, read_key, setting_key, show_key, source_key, why_outdated
from seqlab.runs.sources import Found, find_hand_ins, student_of
from seqlab.runs.store import locked, remember_tables, write_views

_NEW = "new"


class _AnyGrader(Protocol):
    """Here or on a cluster."""

    def start(self) -> None: ...
    def grade(self, submission: Submission) -> Result: ...


@dataclass(frozen=True)
class RunOptions:
    jobs: int | None = None
    feedback: Level | None = None
    isolation: str = "auto"
    one: bool = False
    roster: Path | None = None
    adjustments: Path | None = None
    scheduler: str | None = None
    search: bool = True  # For faulty lines, even where that cannot change a score.
    sample: bool = False  # The class is made up, so the course's roster, rulings and marks are not about it.
    replace: bool = False  # Forget the other sources.
    regrade: bool = False  # Run even what has not changed.
    student: str | None = None  # Whose the one hand-in is.


@dataclass
class RunResult:
    graded: Graded
    before: dict[str, Result]  # By student, as the run found them.
    run: set[str]  # The students whose code was run.
    named: set[str]  # The students in the source that the command named, or with none, all of them.


def default_jobs() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def grade_class(
    assignment: Assignment,
    source: Path | None,
    out: Path | None,
    options: RunOptions,
    advance: Callable[[int, int], None] = lambda *_: None,
    tell: Callable[[str], None] = lambda _: None,
) -> RunResult:
    """Add a source to a graded folder, and bring the folder up to date. Either may be left to what is remembered.

    `advance` is told how many hand-ins have been run, and of how many. `tell` is told why any is run again.
    """
    course = assignment.course
    is_aside = options.sample or (options.one and out is not None)
    out = out or nearby(folders_of(course).get(assignment.name) or course.root / GRADED / assignment.name)
    _check_paths(assignment, source, out, options)
    out.mkdir(parents=True, exist_ok=True)
    with locked(out):
        graded = _open(assignment, out)
        graded.record.sample = options.sample or graded.record.sample
        remember_tables(graded, course, options.roster, options.adjustments)
        tables = read_tables(graded, assignment)
        named = _add_source(graded, tables, source, options)
        found = find_hand_ins(graded, tables, named)
        run = _Run(graded, Policy(tables, [hand_in.who for hand_in in found]), options)
        reasons = {hand_in.who.student: reason for hand_in in found if (reason := run.reason_to_run(hand_in))}
        for reason, count in Counter(reasons.values()).items():
            if reason != _NEW:
                tell(f"Grading {count} again, since {reason}.")
        if not is_aside:
            TermMemory.note(course, "graded", out, assignment.name)
        run.grade_all([hand_in for hand_in in found if hand_in.who.student in reasons], advance, tell)
        now = run.finish()
        settle(now, tables)
        write_views(now)
    students = {hand_in.who.student for hand_in in found if hand_in.source == named}
    return RunResult(now, graded.stored, set(reasons), students if options.one else set(now.totals))


def _check_paths(assignment: Assignment, source: Path | None, out: Path, options: RunOptions) -> None:
    if source is None and (options.one or options.replace or not is_graded(out)):
        raise UserError(f"Name the hand-ins, as in 'seqlab grade {assignment.name} CLASS'. None are remembered for it.")
    if options.student and not options.one:
        raise UserError("--student says whose a single hand-in is, so it needs --one.")
    if source and not source.exists():
        raise UserError(f"There is no {source}.")
    if source and not options.one and out.resolve().is_relative_to(source.resolve()):
        raise UserError(f"{out} is inside the class folder, where it would count as a student. Choose another --out.")


def _open(assignment: Assignment, out: Path) -> Graded:
    for pattern in ("", "*/", f"*/{HISTORY}/"):
        for leftover in out.glob(f"{pattern}.*{PARTIAL}"):
            leftover.unlink()
    graded = read_graded(out) if is_graded(out) else Graded(out, Record(assignment=assignment.name))
    if graded.assignment != assignment.name:
        raise UserError(f"{out} holds results of {graded.assignment}. Choose another --out.")
    was_private = any(result.has_score and not result.public_seed for result in graded.stored.values())
    if was_private and assignment.course.seed == PUBLIC_SEED and not os.environ.get(SEED_VARIABLE, "").strip():
        raise UserError(
            f"{out} was graded with a private seed, and there is none here. Restore {SEED_FILE}, or set "
            f"${SEED_VARIABLE}. Rulings and marks need no seed: 'seqlab status' applies them."
        )
    graded.record.course = relative(assignment.course.root, out)
    return graded


def _add_source(graded: Graded, tables: StaffTables, source: Path | None, options: RunOptions) -> str | None:
    """Returns the name under which the record has it."""
    record = graded.record
    name = path_in(tables.assignment.course, source) if source else None
    is_repeated = name in record.sources or (name and not record.sources)
    if options.feedback or is_repeated:  # A late batch must not show students more than the class was shown.
        record.feedback = options.feedback
    if options.replace:
        record.sources, record.hand_ins = {}, {}
    if source and name:
        known = record.sources.get(name, RecordedSource()).student
        student = (options.student or known or student_of(source, tables)) if options.one else None
        record.sources[name] = RecordedSource(student=student)
    return name


@dataclass
class _Run:
    """What the threads of one run share."""

    graded: Graded  # As the run found it, but for the sources and tables.
    policy: Policy
    options: RunOptions
    hand_ins: dict[str, RecordedHandIn] = field(default_factory=dict)  # The class that the record will have at the end.
    setting: Key = field(init=False)
    source_keys: dict[str, str] = field(init=False)

    def __post_init__(self) -> None:
        assignment = self.policy.assignment
        self.setting = setting_key(assignment, self.policy.tables.void_texts)
        self.source_keys = {name: source_key(assignment.course.root / name) for name in self.graded.record.sources}

    def reason_to_run(self, found: Found) -> str:
        """Empty if the stored result stands. Its kept files are then mended, should they need it."""
        student = found.who.student
        stored = self.graded.stored.get(student)
        if found.read is None:
            self.hand_ins[student] = kept_one = self.graded.record.hand_ins[student]
            if kept_one.file not in (None, self.policy.chosen_file(found.who)):
                kept_one.file = None  # Or the whole class would wait for a run that cannot be made.
                kept_one.flags.append(f"The 'file' ruling has changed, but {found.source} cannot be read again.")
            if stored:
                self._note_rival(found, stored.work_key)
            if stored is None or not self.graded.modules(stored):
                return ""
        if stored is None or not stored.has_score or stored.is_shared:
            return _NEW
        if reason := why_outdated(stored.key, self.setting) or "--regrade was given" * self.options.regrade:
            return reason
        if found.read is None:
            return ""
        known = self.graded.record.hand_ins.get(student)
        if known and known.key == self._reading_key(found, stored.key, kept_files(self.graded.folder / student)):
            self.hand_ins[student] = known
            return ""
        submission, kept = self._read(found)
        if not (reason := why_outdated(stored.key, {"work": digest(submission)})):
            replace_hand_in(self.graded.folder / student, stored, stored.key, kept.files)
        return reason

    def _read(self, found: Found) -> tuple[Submission, Kept]:
        assert found.read
        assignment, file, kept = self.policy.assignment, self.policy.chosen_file(found.who), Kept()
        submission = found.read(file)
        submission.flags += verbatim_flags(assignment, submission)
        kept.add_code(submission.modules, assignment.reference)
        kept.add_papers(submission.papers)
        whose = {key: getattr(submission, key) for key in ("name", "ids", "group", "due", "flags")}
        self.hand_ins[submission.student] = hand_in = RecordedHandIn(source=found.source, file=file, **whose)
        self._note_rival(found, _work_key(submission))
        key = show_key(self.setting | {"work": digest(submission)})
        hand_in.key = self._reading_key(found, key, kept.files)
        return replace(submission, papers={}), kept

    def _note_rival(self, found: Found, work_key: str) -> None:
        """Staff are told where another source has other work of the same student's."""
        rival, file = found.rival, self.policy.chosen_file(found.who)
        if rival and rival.read and _work_key(rival.read(file)) != work_key:
            self.hand_ins[found.who.student].replaces = rival.source

    def _reading_key(self, found: Found, result_key: str, files: dict[str, bytes]) -> str:
        assignment = self.policy.assignment
        sources = [(one.source, self.source_keys.get(one.source)) for one in (found, found.rival) if one]
        settings = assignment.manifest.written, assignment.course.settings.timezone, self.policy.chosen_file(found.who)
        kept = sorted((name, hashlib.sha256(content).digest()) for name, content in files.items())
        return digest(sources, settings, result_key, kept)

    def grade_all(self, todo: list[Found], advance: Callable[[int, int], None], tell: Callable[[str], None]) -> None:
        if not todo:
            return
        if self.policy.assignment.course.seed == PUBLIC_SEED:
            tell("Notice: the public seed lets anyone work out the hidden inputs. 'seqlab init' makes a private one.")
        if self.options.isolation == "none":
            tell("Notice: student code is not confined. It can read the solutions, and do all that you can.")
        if not self.graded.stored:
            self._mark_unfinished()
        with ExitStack() as running:
            pool_slot = running.enter_context(ExitStack())
            grader, jobs = running.enter_context(self._grader(self._voided()))
            grader.start()  # If that fails, it ends the run, and an earlier one still stands.
            self._mark_unfinished()
            pool = ThreadPoolExecutor(jobs)
            pool_slot.callback(pool.shutdown)  # After the grader has closed, which ends the threads' waiting.
            running.callback(pool.shutdown, wait=False, cancel_futures=True)
            advance(0, len(todo))
            for done, future in enumerate(as_completed([pool.submit(self._grade, grader, one) for one in todo]), 1):
                future.result()
                advance(done, len(todo))

    def _mark_unfinished(self) -> None:
        self.graded.record.finished = False
        self.graded.record.save(self.graded.folder)
        write_summary(self.graded, self.policy.assignment)

    def _grade(self, grader: _AnyGrader, found: Found) -> None:
        student = found.who.student
        folder, stored = self.graded.folder / student, self.graded.stored.get(student)
        if found.read:
            submission, kept = self._read(found)
            files, work = kept.files, digest(submission)
            about = {"code": kept.code, "papers": kept.papers, "papers_key": _papers_key(kept)}
            about |= {"uploads": submission.uploads, "work_key": _work_key(submission)}
        else:
            assert stored
            submission, files = _as_kept(stored, self.graded), kept_files(folder)
            work = read_key(stored.key).get("work", "")
            about = {key: getattr(stored, key) for key in ("code", "papers", "papers_key", "uploads", "work_key")}
        grader.start()  # A grader that has been closed ends the run here, and is no fault of this hand-in's.
        try:
            result = grader.grade(submission)
        except GraderFault as fault:
            if found.read:
                self.hand_ins[student].fault, self.hand_ins[student].key = str(fault), ""
                replace_hand_in(folder, stored, "", files)
                (folder / RESULT).unlink(missing_ok=True)
            else:  # With no source to try again from, the earlier result must stay.
                self.graded.warnings.append(f"The grader failed on {student}, whose earlier result stands: {fault}")
            return
        result = result.model_copy(update=about | {"key": show_key(self.setting | {"work": work})})
        result.notices = list(dict.fromkeys(result.notices))
        result.adjustments = stored.adjustments if stored else []  # So that `settle` sees what has been withdrawn.
        replace_hand_in(folder, stored, "", files)
        write_atomically(folder / RESULT, result.model_dump_json(indent=1))

    def finish(self) -> Graded:
        """Make this run's class the folder's, in one step."""
        record, earlier = self.graded.record, self.graded
        gone = {name for name, result in earlier.stored.items() if result.has_score and not result.is_shared}
        record.hand_ins, record.voids, record.finished = self.hand_ins, self.policy.tables.void_texts, True
        used, root = {hand_in.source for hand_in in self.hand_ins.values()}, self.policy.assignment.course.root
        record.sources = {name: kept for name, kept in record.sources.items() if name in used or (root / name).exists()}
        for name, source in record.sources.items():
            source.key = self.source_keys[name]
        record.save(earlier.folder)
        now = read_graded(earlier.folder)
        now.warnings += earlier.warnings
        if gone := gone - self.hand_ins.keys():
            now.warnings.append(f"No source has the hand-in of {some(gone)} now. Each is in that student's {HISTORY}.")
        return now

    def _voided(self) -> frozenset[TestName]:
        """The result of an empty hand-in lists every test, even one that is voided because the reference fails it."""
        if not (voids := self.policy.tables.voids):
            return frozenset()
        with self._grader(frozenset()) as (grader, _):
            grader.start()
            empty = grader.grade(Submission("nobody"))
        return voided_tests(voids, {(e.name, check.title) for e in empty.exercises for check in e.checks})

    @contextmanager
    def _grader(self, voided: frozenset[TestName]) -> Iterator[tuple[_AnyGrader, int]]:
        """With how many hand-ins it takes at once. It is imported only here, since not every system can run it."""
        assignment, options = self.policy.assignment, self.options
        if options.scheduler:
            require_extra("distributed", "dask", "distributed>=2024.1")
            from seqlab.runs.cluster import ClusterGrader

            with ClusterGrader(assignment, options.scheduler, options.isolation, voided, options.search) as cluster:
                yield cluster, options.jobs or 2 * cluster.slots
            return
        from seqlab.grading.grader import Grader

        secrets = [self.graded.folder, *(assignment.course.root / name for name in self.graded.record.sources)]
        with Grader(
            assignment, isolation=options.isolation, secrets=secrets, voided=voided, search=options.search
        ) as one:
            yield one, options.jobs or default_jobs()


def _as_kept(stored: Result, graded: Graded) -> Submission:
    """A hand-in whose source is gone, from what the folder has kept of it."""
    flags = [flag for flag in [*stored.flags, *stored.closed_flags] if not flag.startswith(FLAG)]
    submission = Submission(stored.student, graded.modules(stored), stored.answers, submitted_at=stored.submitted_at)
    return replace(submission, notices=stored.notices, flags=flags)


def _work_key(submission: Submission) -> str:
    texts = {name: source.text for name, source in submission.modules.items()}
    return digest(sorted(texts.items()), sorted(submission.answers.items()), submission.papers_digest)


def _papers_key(kept: Kept) -> str:
    """Markers' files hold digests that are made from this one, so it must never change."""
    digests = sorted(hashlib.sha256(kept.files[path]).hexdigest() for path in kept.papers)
    return hashlib.sha256(ascii((digests,)).encode()).hexdigest() if digests else ""
