"""The worker: it holds a student's code and answers the judge's requests. Nothing that it says is trusted.

A request is `[operation, arguments, new_test, gradients_on]`. Messages back are `[kind, content, output]`, where the
kind is "value" or "error" for an answer, or "at", "output" or "flag" for news on the way to one.
"""

import builtins
import errno
import importlib
import io
import json
import marshal
import os
import socket
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import asdict
from typing import Any

from seqcheck.core.errors import is_out_of_memory
from seqcheck.core.limits import RECURSION
from seqcheck.core.manifest import Manifest
from seqcheck.core.suite import seed_globals
from seqcheck.explain.checkpoints import files_of, guide_of
from seqcheck.explain.repair.workbench import Step, Workbench
from seqcheck.explain.tracing import metered_outcomes
from seqcheck.runner.local import LocalStudent
from seqcheck.source.effort import effort
from seqcheck.source.loader import Loader, Missing, Skip, Unloadable
from seqcheck.source.pace import Pace, place_of
from seqcheck.source.program import Program, Source
from seqcheck.source.statements import Statement
from seqlab.grading.sandbox import repairs
from seqlab.grading.sandbox.channel import Channel
from seqlab.grading.sandbox.codec import Objects, decode, encode

MAX_OUTPUT = 4000


class Worker(Objects):
    def __init__(
        self, link: socket.socket, manifest: Manifest, given: dict[str, Source], statements: dict[str, list[Statement]]
    ) -> None:
        self.guide = given.pop("checkpoints", None)  # It must not hide a student's helper of that name.
        self.channel, self.manifest, self.sources, self.statements = Channel(link), manifest, given, statements
        self.given = list(given)
        self.loader = Loader(Program({}, given), manifest)
        self.objects: dict[int, Any] = {}
        self.named: dict[int, Any] = {}  # Those of them that outlast a test.
        self.tapes: list[tuple[Any, list[Any]]] = []  # Each result that has a gradient, with its call's inputs.
        self.inputs: list[Any] = []
        self.printed, self.room = "", MAX_OUTPUT

    def serve(self) -> None:
        sys.stdout = sys.stderr = _Output(self)
        sys.setrecursionlimit(RECURSION)
        self.send("value", None)
        while True:
            message = self.channel.receive()
            self.inputs = []
            try:
                operation, arguments, new_test, gradients_on = decode(message, self)
                if new_test:
                    self.objects = dict(self.named)
                    self.tapes.clear()
                    seed_globals()
                if torch := sys.modules.get("torch"):
                    torch.set_grad_enabled(gradients_on)
                self.send("value", getattr(self, f"do_{operation}")(*arguments))
            except BaseException as error:
                self.send("error", self.describe(error))

    def send(self, kind: str, content: Any) -> None:
        message = encode([kind, content, self.printed], self)
        self.printed = ""
        self.channel.send(message)

    def describe(self, error: BaseException) -> dict[str, Any]:
        if is_out_of_memory(error):
            traceback.clear_frames(error.__traceback__)
            return {"classes": ["MemoryError"], "text": "MemoryError", "trace": "", "unwritten": None}
        return {
            "classes": [kind.__name__ for kind in type(error).__mro__ if kind.__module__ == "builtins"],
            "text": self.loader.explain(error),
            "trace": "".join(traceback.format_list(self.loader.trace(error)[-10:])),
            "unwritten": self.loader.unwritten(error),
            "no_space": isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT),
        }

    def do_install(
        self, texts: Any, modules: Any, given: Any, replacements: Any, skip: Any, compiled: bytes, announce: bool
    ) -> None:
        """Take on a program. `skip` gives a reason by "file:line", or by the kind of statement."""

        @contextmanager
        def watch(source: Source, statement: Statement) -> Iterator[None]:
            place = place_of(source, statement)
            if reason := skip.get(place) or skip.get(statement.kind):
                raise Skip(reason)
            if announce:
                self.send("at", [place, statement.kind])
            with self.pace.watch(source, statement) if announce else nullcontext():
                yield

        def sources(indices: dict[str, int]) -> dict[str, Source]:
            return {name: Source(texts[index][0], texts[index][1].decode()) for name, index in indices.items()}

        self.loader = Loader(
            Program(sources(modules), self.sources | sources(given), replacements), self.manifest, watch
        )
        self.pace = Pace(self.loader)
        self.bench: Workbench | None = None
        known = marshal.loads(compiled) if compiled else {}  # From an earlier worker of this same submission.
        self.loader.statements = {
            file: [Statement(*row) for row in rows] for file, rows in known.items()
        } | self.statements
        self.loader.install()
        for source in self.loader.sources.values() if announce else []:
            self.loader.split(source)  # Now, so that its time is not put down to some statement.

    def do_survey(self, names: list[str]) -> dict[str, Any]:
        """Load the modules, and say what is wrong with them."""
        unusable = {}
        for name in names:
            try:
                self.loader.get(name)
            except (Missing, Unloadable) as error:
                unusable[name] = ["missing" if isinstance(error, Missing) else "error", str(error)]
        own = {
            file: list(map(tuple, rows)) for file, rows in self.loader.statements.items() if file not in self.statements
        }
        compiled = marshal.dumps(own)
        notices = list(dict.fromkeys(map(str, self.loader.problems)))
        exercises = self.manifest.homes.keys()
        defined = {name for rows in self.loader.statements.values() for row in rows for name in row.names}
        return {
            "unusable": unusable,
            "notices": notices[:100],
            "compiled": compiled if len(compiled) < 2**21 else b"",
            "reaches": {name: list(self.pace.reach.of([name]) & exercises) for name in exercises},
            "helpers": {name: list(self.pace.reach.own_code(name) & defined) for name in exercises},
            "broken": {name: self._faulty_definitions(name)[-1:] for name in unusable},
            "dispensable": self.pace.left_out + self.pace.dispensable(),
        }

    def _faulty_definitions(self, name: str) -> list[tuple[str, int]]:
        """An import of the name fails only because its definition did."""
        problems = [p for p in self.loader.problems if name in p.statement.names and p.statement.kind != "import"]
        return [(problem.source.filename, problem.statement.line) for problem in problems]

    def do_mend(self, steps: list[Any], donors: list[str]) -> list[dict[str, Any]]:
        self.bench = Workbench(self.loader, donors)
        return self.bench.mend([Step(*step) for step in steps])

    def do_search(self, name: str, mode: str, donors: list[str], evidence: dict[str, Any]) -> Any:
        return repairs.search(self._quiet_bench(donors), self.pace.reach, name, mode, evidence)

    def do_profiles(self, name: str) -> str:
        return json.dumps(repairs.profiles(self._quiet_bench([]), self.pace.reach, name))

    def do_suspects(self, name: str, answers: list[Any], profiles: list[str]) -> list[Any]:
        right = [tuple(profile) for text in profiles for profile in json.loads(text)]
        return repairs.suspects(self._quiet_bench([]), self.pace.reach, name, answers, right)

    def _quiet_bench(self, donors: list[str]) -> Workbench:
        self.loader.builtins["print"] = lambda *args, **kwargs: None
        bench = self.bench or Workbench(self.loader, donors)
        bench.donors = donors
        return bench

    def do_effort(self, name: str) -> int | None:
        return effort([source.text for source in self.loader.program.modules.values()], name, self.manifest.homes)

    def do_cases(self, name: str, metered: bool) -> str:
        """The outcomes of an exercise's public cases, as JSON."""
        cases = repairs.public_cases(name, self.manifest)
        student = LocalStudent(self.loader, remember=False)
        if metered:
            found = metered_outcomes(cases, student, files_of(self.loader), self.loader.explain)
        else:
            found = [case.outcome(student, self.loader.explain) for case in cases]
        return json.dumps(list(map(asdict, found)))

    def do_checkpoint(self, name: str) -> dict[str, Any]:
        assert self.guide
        return asdict(guide_of(self.guide.text).look(name, LocalStudent(self.loader, remember=False), self.loader))

    def do_begin(self, name: str) -> None:
        """Load an exercise, and make room for what it prints."""
        self.loader.get(name)
        self.printed, self.room, self.loader.builtins["print"] = "", MAX_OUTPUT, builtins.print

    def do_get(self, name: str) -> Any:
        value = self.loader.get(name)
        self.named[id(value)] = value
        return value

    def do_call(self, function: Any, args: list[Any], kwargs: dict[str, Any]) -> Any:
        return function(*args, **kwargs)

    def do_backward(self, tape: int, gradient: Any) -> list[Any]:
        output, inputs = self.tapes[tape]
        with sys.modules["torch"].enable_grad():
            # The same as output.backward(gradient), which would first spend half a second on imports.
            (output * gradient).sum().backward(retain_graph=True)
        gradients = [tensor.grad for tensor in inputs]
        for tensor in inputs:
            tensor.grad = None
        return gradients

    def do_reachable(self, paths: list[str]) -> list[str]:
        """The canary: which of these can be opened from here?"""
        found = []
        for path in paths:
            with suppress(OSError):
                os.close(os.open(path, os.O_RDONLY))
                found.append(path)
        return found

    def export(self, value: Any) -> Any:
        self.objects[id(value)] = value
        return [id(value), type(value).__name__]

    def resolve(self, data: Any) -> Any:
        match data:
            case ["handle", number]:
                return self.objects[number]
            case ["generator", state]:
                random = importlib.import_module("numpy.random")
                bits = getattr(random, state["bit_generator"])(list(repr(state).encode()))  # What spawn() starts from.
                bits.state = state
                return random.Generator(bits)
        _, module, name = data
        return getattr(importlib.import_module(module), name)

    def sent_with_gradient(self, tensor: Any) -> None:
        self.tapes.append((tensor, self.inputs))

    def received_with_gradient(self, tensor: Any) -> Any:
        self.inputs.append(tensor.requires_grad_())
        return tensor


class _Output(io.TextIOWrapper):
    """Keeps the start of what the code prints. After that `print` does nothing, so that printing costs no time."""

    def __init__(self, worker: Worker) -> None:
        super().__init__(open(1, "wb", closefd=False), "utf-8")  # noqa: SIM115
        self.worker = worker

    def write(self, text: str) -> int:
        worker = self.worker
        if worker.room > 0:
            worker.printed += text[: worker.room]
            worker.room -= len(text)
            if worker.room <= 0:
                worker.loader.builtins["print"] = self.print
                worker.send("output", None)
        return len(text)

    def print(self, *args: Any, file: Any = None, **kwargs: Any) -> None:
        if file not in (None, self) or sys.stdout is not self:
            builtins.print(*args, file=file, **kwargs)
