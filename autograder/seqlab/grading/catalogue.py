"""What the reference and each catalogued mistake give on the public cases, recorded once for each exercise."""

import threading
from dataclasses import replace

from seqcheck.explain.diagnosis import Hints, Signature
from seqcheck.explain.outcomes import wrong_values
from seqlab.course.folder import Assignment
from seqlab.course.mistakes import read_mistakes
from seqlab.grading.judge.protocol import Reply, Request
from seqlab.grading.processes import Processes
from seqlab.intake.submission import Submission


class Catalogue:
    """Thread-safe."""

    def __init__(self, assignment: Assignment, processes: Processes) -> None:
        self.mistakes, self._processes = read_mistakes(assignment), processes
        self._locks = {name: threading.Lock() for name in assignment.manifest.homes}
        self._hints: dict[str, Hints] = {}

    def diagnose(self, reply: Reply) -> Signature | None:
        return self.hints(reply.exercise.name).diagnose(reply.outcomes) if reply.exercise and reply.outcomes else None

    def hints(self, name: str) -> Hints:
        with self._locks[name]:
            if name not in self._hints:
                self._hints[name] = self._record(name)
            return self._hints[name]

    def _record(self, name: str) -> Hints:
        mistakes = [mistake for mistake in self.mistakes if mistake.exercise == name and mistake.diagnosed]
        variants = [Submission.of_texts("", {mistake.module: mistake.text}).modules for mistake in mistakes]
        reference, *replies = self._processes.ask(Request(task="record", exercises=[name], variants=[{}, *variants]))
        # A remark quotes a line of the code, and the answers are public.
        answers = [replace(answer, remark="") for answer in reference.outcomes or []]
        signatures = [
            Signature(mistake.id, mistake.hint, wrong_values(reply.outcomes, answers))
            for mistake, reply in zip(mistakes, replies)
            if reply.outcomes
        ]
        return Hints(answers, signatures)
