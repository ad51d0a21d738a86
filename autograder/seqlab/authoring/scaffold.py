"""`seqlab new`: the files of a small working exercise, for an author to turn into their own."""

import keyword
import re
import sys
from dataclasses import dataclass
from pathlib import Path

import tomlkit

from seqcheck.core.manifest import MANIFEST, Manifest
from seqlab.core.errors import UserError
from seqlab.core.files import read_text, write_atomically
from seqlab.core.templates import templates
from seqlab.course.folder import Course
from seqlab.course.uses import imports, names_bound, statements
from seqlab.release.readme import find_table, sections
from seqlab.release.refusals import edited_stubs

FIRST_EXERCISE, FIRST_MODULE, POINTS = "running_totals", "exercises", 10


def scaffold(course: Course, hw: str, name: str | None, module: str | None) -> list[str]:
    """Add an exercise to an assignment, which is made if need be. Returns what to tell the author."""
    hw = Path(hw).name  # As a shell completes it: assignments/hw1_spans/
    existing = course.unchecked(hw) if hw in course.all_names else None
    if existing and not name:
        raise UserError(f"{hw} exists already. To add an exercise to it, run: seqlab new {hw} EXERCISE")
    if edits := list(edited_stubs(existing)) if existing else []:
        raise UserError("\n".join(edits))
    whole = existing.plan.selection.whole if existing else None
    last = [exercise.module for exercise in whole.exercises if not exercise.quiz][-1:] if whole else []
    new = _NewExercise(
        course, hw, name or FIRST_EXERCISE, (module or [*last, FIRST_MODULE][0]).removesuffix(".py"), whole
    )
    new.refuse_clashes()
    files = new.files()
    for path, text in files.items():
        write_atomically(path, text)
    assignment = course.unchecked(hw)
    for filename, text in assignment.generated.items():
        write_atomically(assignment.public / filename, text)
    lines = [f"{new.name} is a working example. Make it your own in:"]
    lines += [f"  {path.relative_to(course.root)}" for path in files]
    if new.name in assignment.manifest.skipped:
        lines.append(f"Your tailoring leaves it out. Name it in `only`, under [assignments.{hw}] in seqlab.toml.")
    return [*lines, f"Then run: seqlab verify {hw} --exercise {new.name} --update"]


def check_assignment_name(hw: str) -> None:
    if not re.fullmatch(r"\w[\w-]*", hw, re.ASCII) or hw == "common":
        raise UserError(f"'{hw}' cannot name an assignment. Use letters, digits and _, as in hw6_parsing.")


@dataclass(frozen=True)
class _NewExercise:
    course: Course
    hw: str
    name: str
    module: str
    whole: Manifest | None  # Of the assignment so far.

    @property
    def public(self) -> Path:
        return self.course.root / "assignments" / self.hw

    @property
    def reference(self) -> Path:
        return self.course.root / "solutions" / self.hw / f"{self.module}.py"

    @property
    def tests(self) -> tuple[Path, Path]:
        return self.public / "tests" / f"test_{self.name}.py", self.reference.parent / "hidden" / f"test_{self.name}.py"

    @property
    def title(self) -> str:
        return re.sub("[_-]", " ", self.hw).capitalize()

    def refuse_clashes(self) -> None:
        check_assignment_name(self.hw)
        for word in (self.name, self.module):
            if not re.fullmatch(r"[A-Za-z]\w*", word, re.ASCII) or keyword.iskeyword(word):
                raise UserError(f"'{word}' is not a name that Python can import. Use letters, digits and _.")
        whole = self.whole or Manifest(1, "", [])
        taken = {*whole.earlier, *whole.skipped, *(e.name for e in whole.exercises), *(q.name for q in whole.written)}
        if self.name in taken | names_bound(*statements(_text(self.reference))):
            raise UserError(f"{self.hw} already uses the name '{self.name}'. Choose another.")
        is_new = self.module not in whole.modules
        if is_new and self.module in {
            *sys.stdlib_module_names,
            *whole.libraries,
            *whole.earlier,
            *whole.common,
            "cases",
        }:
            raise UserError(f"There is already a module called '{self.module}'. Choose another with --module.")
        for path in [*self.tests, *([self.reference, self.public / self.reference.name] if is_new else [])]:
            if path.exists():
                raise UserError(f"{path} exists, and would be overwritten. Choose another name.")

    def files(self) -> dict[Path, str]:
        visible, hidden = self.tests
        module = _text(self.reference) or f'"""{self.title}."""'
        return {
            self.reference: f"{module.rstrip()}\n\n\n{self._render('reference.py.txt')}",
            visible: self._render("visible.py.txt"),
            hidden: self._render("hidden.py.txt"),
            self.public / "tests" / "cases.py": self._cases(),
            self.public / "README.md": self._readme(),
            self.public / MANIFEST: self._manifest(),
        }

    def _render(self, template: str) -> str:
        text = templates.get_template(f"exercise/{template}").render(
            name=self.name, module=self.module, title=self.title
        )
        return f"{text.rstrip()}\n"

    def _manifest(self) -> str:
        entry = {"name": self.name, "module": self.module, "points": POINTS, "promises": ["unchanged_arguments"]}
        if not self.whole:
            return tomlkit.dumps({"format": 1, "title": self.title, "exercises": [entry]})
        document = tomlkit.parse(read_text(self.public / MANIFEST))
        document["exercises"].append(entry)
        return re.sub(r"(?<!\n)\n(?=\[\[written]])", "\n\n", tomlkit.dumps(document))

    def _cases(self) -> str:
        text = _text(self.public / "tests" / "cases.py").rstrip()
        text = text or '"""Small public inputs, from the main idea to the edges. The reference gives their answers."""'
        if ("seqcheck", "case") not in imports(text):
            text += "\n\nfrom seqcheck import case"
        if "CASES" not in names_bound(*statements(text)):
            text += "\n\nCASES = {}"
        return f'{text}\n\nCASES["{self.name}"] = {self._render("cases.py.txt")}'

    def _readme(self) -> str:
        """The new section goes before the one with the table of exercises."""
        parts = sections(_text(self.public / "README.md") or self._render("README.md"))
        names = [self.name, *(exercise.name for exercise in (self.whole.exercises if self.whole else []))]
        at = next((index for index, part in enumerate(parts) if index and find_table(part, names)), len(parts))
        parts.insert(at, self._render("section.md"))
        return "\n\n".join(part.rstrip() for part in parts) + "\n"


def _text(path: Path) -> str:
    return read_text(path) if path.exists() else ""
