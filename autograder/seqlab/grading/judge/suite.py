"""An assignment as a judge holds it: its tests, its public cases and its reference."""

from collections.abc import Callable
from functools import cached_property

from seqcheck.core.suite import Test
from seqcheck.explain.cases import read_cases
from seqcheck.explain.checkpoints import read_declarations
from seqcheck.source.blocks import code_digest, find_definitions
from seqcheck.source.folder import read_sources
from seqcheck.source.program import Program, Source
from seqlab.course.folder import Assignment
from seqlab.course.mistakes import Mistake, read_mistakes, right_solutions
from seqlab.course.stubs import definition, with_definition
from seqlab.course.uses import standalone
from seqlab.grading.judge.remote import Student, Zygote
from seqlab.grading.scoring import StandIns

RunTest = Callable[[Test, Student], BaseException | None]


class Suite:
    """Made once, before any fork."""

    def __init__(self, assignment: Assignment, zygote: Zygote, tests: list[Test], run_test: RunTest) -> None:
        self.assignment, self.manifest, self.zygote, self.run_test = assignment, assignment.manifest, zygote, run_test
        self.homes = self.manifest.homes
        self.tests = {name: [t for t in tests if t.exercise == name] for name in self.homes}
        self.cases = read_cases(assignment.public, self.manifest)
        self.declared = read_declarations(assignment.public)
        self.reference = {name: Source(f"{name}.py", text) for name, text in assignment.reference.items()}
        self._handed_out = {  # Answers that the course gives, which a student's edits must not spoil.
            e.name: standalone(self.reference[e.module].text, e.name, tuple(self.homes))
            for e in assignment.plan.selection.provided
            if e.module in self.manifest.modules
        }
        substitutes = read_sources(assignment.public / "tests" / "stand_ins")
        self._substitutes = {name: Source(f"stand_ins/{name}.py", s.text) for name, s in substitutes.items()}

    @cached_property
    def mistakes(self) -> list[Mistake]:
        return read_mistakes(self.assignment)

    @cached_property
    def right_solutions(self) -> dict[str, list[Source]]:
        return right_solutions(self.assignment)

    @cached_property
    def earlier_names(self) -> set[str]:
        """The modules of earlier assignments, and all that they define."""
        earlier = self.manifest.earlier
        return {*earlier, *(name for module in earlier for name in find_definitions(self.reference[module].text))}

    def stub_digest(self, name: str) -> str:
        return code_digest([self.assignment.stubs[self.homes[name]]], [name])

    def stubbed(self, name: str) -> str:
        """The reference module, with this one exercise as it is handed out."""
        home = self.homes[name]
        return with_definition(self.reference[home].text, name, definition(self.assignment.stubs[home], name))

    def as_handout_has_it(self, program: Program) -> Program:
        """Visible tests and public cases use the handout's substitutes for modules of earlier assignments."""
        return Program(program.modules, self._substitutes, program.replacements) if self._substitutes else program

    def program(self, modules: dict[str, Source], stand_ins: StandIns) -> Program:
        earlier = [name for name in stand_ins.reference if name in self.manifest.earlier]
        exercises = [name for name in stand_ins.reference if name not in earlier]
        given = {name: Source(f"reference/{name}.py", self.reference[name].text) for name in earlier}
        right = {name: standalone(self.reference[self.homes[name]].text, name, tuple(self.homes)) for name in exercises}
        stubs = {name: f"def {name}(*args, **kwargs): raise NotImplementedError" for name in stand_ins.stubs}
        return Program(modules, given, self._handed_out | right | stubs)
