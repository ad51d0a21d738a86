"""The worker: it holds a student's code and answers the judge's requests. Nothing that it says is trusted.

A request is `[operation, arguments, new_test, gradients_on]`. Messages back are `[kind, content, output]`, where the
kind is "value" or "error" for an answer, or "at", "output", "flag" or "callback" for news on the way to one.
"""

import builtins
import errno
import importlib
import io
import json
import marshal
import os
import random
import socket
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import asdict, replace
from typing import Any

from seqcheck.core.errors import builtin_classes, is_out_of_memory
from seqcheck.core.manifest import RECURSION, Manifest
from seqcheck.core.suite import seed_globals
from seqcheck.explain.cases import Case, Outcome, case_of, in_stages
from seqcheck.explain.checkpoints import Declarations, declarations_in
from seqcheck.explain.explanation import compare_with_checkpoint, explain
from seqcheck.explain.key import KnownMistake, key_from, record_key
from seqcheck.explain.repair.patch import Edit, apply_edits
from seqcheck.explain.trace import Tracer
from seqcheck.explain.values import follow
from seqcheck.source.leftovers import Leftovers, place_of
from seqcheck.source.loader import Loader, Missing, Skip, Unloadable
from seqcheck.source.program import Program, Source
from seqcheck.source.statements import Statement
from seqlab.grading.sandbox.channel import Channel
from seqlab.grading.sandbox.codec import Objects, decode, encode
from seqlab.grading.sandbox.effects import Setting, call_with_effects
from seqlab.grading.sandbox.functions import from_data
from seqlab.grading.sandbox.sharing import Shared

MAX_OUTPUT = 4000


class Worker(Objects):
    def __init__(
        self, link: socket.socket, manifest: Manifest, given: dict[str, Source], statements: dict[str, list[Statement]]
    ) -> None:
        self.checkpoints = given.pop("checkpoints", None)  # It must not hide a student's helper of that name.
        self.channel, self.manifest, self.sources, self.statements = Channel(link), manifest, given, statements
        self.given = list(given)
        self.loader = Loader(Program({}, given), manifest)
        self.objects: dict[int, Any] = {}
        self.named: dict[int, Any] = {}  # Those of them that outlast a test.
        self.tapes: list[tuple[Any, list[Any]]] = []  # Each result that has a gradient, with its call's inputs.
        self.inputs: list[Any] = []
        self.shared: Shared | None = None
        self.printed, self.room = "", MAX_OUTPUT

    def serve(self) -> None:
        sys.stdout = sys.stderr = _Output(self)
        sys.setrecursionlimit(RECURSION)
        self.send("value", None)
        self.answer_requests()

    def answer_requests(self) -> Any:
        """Until one of them is the answer to a callback."""
        while True:
            message = self.channel.receive()
            self.inputs = []
            try:
                operation, arguments, new_test, gradients_on = decode(message, self)
                if operation == "resume":
                    return arguments
                if new_test:
                    self.objects = dict(self.named)
                    self.tapes.clear()
                    self.shared = None
                    seed_globals()
                if torch := sys.modules.get("torch"):
                    torch.set_grad_enabled(gradients_on)
                self.send("value", getattr(self, f"do_{operation}")(*arguments))
            except BaseException as error:
                self.send("error", self.describe(error))

    def call_back(self, number: int, /, *args: Any, **kwargs: Any) -> Any:
        """Run a function that a plain test has passed in. It stays in the judge."""
        self.send("callback", [number, args, kwargs])
        value, raised = self.answer_requests()
        if raised:
            raise getattr(builtins, raised)(*value)
        return value

    def send(self, kind: str, content: Any) -> None:
        message = encode([kind, content, self.printed], self)
        self.printed = ""
        self.channel.send(message)

    def describe(self, error: BaseException) -> dict[str, Any]:
        if is_out_of_memory(error):
            traceback.clear_frames(error.__traceback__)
            return {"classes": ["MemoryError"], "text": "MemoryError", "trace": "", "unwritten": None}
        return {
            "classes": builtin_classes(error),
            "text": self.loader.describe(error),
            "trace": "".join(traceback.format_list(self.loader.frames(error)[-10:])),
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
            with self.leftovers.watch(source, statement) if announce else nullcontext():
                yield

        def sources(indices: dict[str, int]) -> dict[str, Source]:
            return {name: Source(texts[index][0], texts[index][1].decode()) for name, index in indices.items()}

        self.loader = Loader(
            Program(sources(modules), self.sources | sources(given), replacements), self.manifest, watch
        )
        self.leftovers = Leftovers(self.loader)
        known = marshal.loads(compiled) if compiled else {}  # From an earlier worker of this same submission.
        self.loader.program.compiled = {
            file: [Statement(*row) for row in rows] for file, rows in known.items()
        } | self.statements
        self.loader.install()
        for source in self.loader.sources.values() if announce else []:
            self.loader.program.statements(source)  # Now, so that its time is not put down to some statement.

    def do_survey(self, names: list[str]) -> dict[str, Any]:
        """Load the modules, and say what is wrong with them."""
        unusable = {}
        for name in names:
            try:
                self.loader.get(name)
            except (Missing, Unloadable) as error:
                unusable[name] = ["missing" if isinstance(error, Missing) else "error", str(error)]
        program, exercises = self.loader.program, self.manifest.homes
        own = {file: list(map(tuple, rows)) for file, rows in program.compiled.items() if file not in self.statements}
        compiled = marshal.dumps(own)
        statements = [row for source in program.sources.values() for row in program.statements(source)]
        defined = {name for statement in statements if statement.kind != "import" for name in statement.names}
        return {
            "unusable": unusable,
            "notices": list(dict.fromkeys(map(str, self.loader.problems)))[:100],
            "compiled": compiled if len(compiled) < 2**21 else b"",
            "names": {name: list(program.reach([name]))[:2000] for name in exercises},
            "own": {name: list(program.own_code(name, exercises) & defined) for name in exercises},
            "broken": {name: self._faulty_definitions(name)[-1:] for name in unusable},
            "dispensable": self.leftovers.left_out + self.leftovers.dispensable(),
        }

    def _faulty_definitions(self, name: str) -> list[tuple[str, int]]:
        """An import of the name fails only because its definition did."""
        problems = [p for p in self.loader.problems if name in p.statement.names and p.statement.kind != "import"]
        return [(problem.source.filename, problem.statement.line) for problem in problems]

    def do_edit(self, edits: list[Any]) -> list[tuple[str, str]]:
        return apply_edits(self.loader.program, [Edit(*edit) for edit in edits])

    def do_explain(self, name: str, key: str, passed: list[str], search: bool, calls: list[Any]) -> str:
        """`passed` has the tests that the code passes. `calls` are further inputs, each with its test and outcome."""
        answers = key_from(json.loads(key))
        cases = answers.cases(name, self.manifest, passed) or self._cases(name, None if answers.outcomes else [])
        made = self._cases(name, [each for each, _, _ in calls])
        further = [
            (replace(case, is_accepted=test in passed), Outcome(**right)) for case, (_, test, right) in zip(made, calls)
        ]
        return _as_text(explain(self.loader, name, cases, answers, self._declared(), search, further))

    def do_replay(self, name: str, scripts: list[str]) -> str:
        """The outcome of each. It is malformed for one that is no script, or whose outcome depends on chance."""
        outcomes = []
        for script in scripts:
            outcome = Outcome("malformed")
            with suppress(Exception):
                (case,) = self._cases(name, [script])
                first, second = (Tracer(self.loader).run(case, seed=seed).outcome for seed in (1, 2))
                outcome = first if first.matches(second) else outcome
            outcomes.append(asdict(outcome))
        return json.dumps(outcomes)

    def do_compare(self, name: str) -> str:
        return _as_text(compare_with_checkpoint(self.loader, name, self._declared()))

    def do_follow(self, name: str, inputs: Any) -> str:
        return _as_text(follow(self.loader, name, self._cases(name, inputs)))

    def do_record(self, name: str, inputs: Any, right: list[str], mistakes: list[Any], stub: str) -> str:
        """Only a worker that holds no student's code is asked this."""
        filename = self.loader.program.modules[self.manifest.homes[name]].filename
        known = [(KnownMistake(*fields), Source(filename, text)) for *fields, text in mistakes]
        sources = [Source(filename, text) for text in right]
        return _as_text(record_key(self.loader, name, self._cases(name, inputs), sources, known, stub))

    def _cases(self, name: str, inputs: list[Any] | None) -> list[Case]:
        """One for each script, or pair of arguments and keywords. Without inputs, the public cases."""
        self.loader.builtins["print"] = _print_to_a_reader
        if inputs is None:
            return in_stages(importlib.import_module("cases").CASES[name], name, self.manifest)
        made = [case_of(each, name, self.manifest) if isinstance(each, str) else Case(*each) for each in inputs]
        return in_stages(made, name, self.manifest)

    def _declared(self) -> Declarations:
        return declarations_in(self.checkpoints.text) if self.checkpoints else Declarations()

    def do_begin(self, name: str) -> None:
        """Load an exercise, and make room for what it prints."""
        with suppress(Missing, Unloadable):
            self.loader.get(name)
        self.printed, self.room, self.loader.builtins["print"] = "", MAX_OUTPUT, builtins.print

    def do_get(self, name: str) -> Any:
        value = self.loader.get(name)
        self.named[id(value)] = value
        return value

    def do_call(self, function: Any, args: list[Any], kwargs: dict[str, Any]) -> Any:
        return function(*args, **kwargs)

    def do_call_with_effects(self, call: Any, setting: Any, classes: list[str]) -> Any:
        """A call that is packed shares its containers, and so does its answer."""
        shared = self.shared = self.shared or Shared(self, False, classes)
        is_packed = isinstance(call, bytes)
        function, args, keywords = shared.unpack(call) if is_packed else call
        effects = tuple(call_with_effects(function, args, dict(keywords), Setting(*setting), self.describe).items())
        return shared.pack(effects) if is_packed else effects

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
            case ["callback", number]:
                return lambda *args, **kwargs: self.call_back(number, *args, **kwargs)
            case ["function", parts]:
                return from_data(*parts)
            case ["iterator", callback]:
                return iter(self.resolve(callback), object())
            case ["text", text]:
                return io.StringIO(text)
            case ["value", value]:
                return value
            case ["object"]:
                return object()
            case ["random", state]:
                made = random.Random()
                made.setstate(state)
                return made
            case ["legacy generator", state]:
                legacy = importlib.import_module("numpy.random").RandomState()
                legacy.set_state(state)
                return legacy
            case ["generator", state]:
                numpys = importlib.import_module("numpy.random")
                bits = getattr(numpys, state["bit_generator"])(list(repr(state).encode()))  # What spawn() starts from.
                bits.state = state
                return numpys.Generator(bits)
        _, module, name = data
        return getattr(importlib.import_module(module), name)

    def tuple_class(self, module: str, name: str, fields: tuple[str, ...]) -> Any:
        own = getattr(sys.modules.get(module), name, None)
        return own if getattr(own, "_fields", None) == fields else super().tuple_class(module, name, fields)

    def sent_with_gradient(self, tensor: Any) -> None:
        self.tapes.append((tensor, self.inputs))

    def received_with_gradient(self, tensor: Any) -> Any:
        self.inputs.append(tensor.requires_grad_())
        return tensor


def _as_text(answer: Any) -> str:
    return json.dumps(asdict(answer), default=sorted)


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
                worker.loader.builtins["print"] = _print_to_a_reader
                worker.send("output", None)
        return len(text)


def _print_to_a_reader(*args: Any, file: Any = None, **kwargs: Any) -> None:
    """It prints only to a file, or for a test that listens."""
    if not isinstance(file or sys.stdout, _Output):
        builtins.print(*args, file=file, **kwargs)
