"""Running ordinary pytest files, which import the student's modules, while the student's code is in a worker."""

import dataclasses
import importlib
import inspect
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import ModuleType
from typing import Any

from seqcheck.core.suite import Test
from seqlab.core.files import read_tree, write_tree
from seqlab.course.folder import Assignment
from seqlab.course.uses import imports
from seqlab.grading.judge.file_guard import Access
from seqlab.grading.judge.go_between import Deferred, GoBetween
from seqlab.grading.judge.remote import Student


class PlainTests:
    """The tests in the layout that their author had, and the modules that they import in place of the student's."""

    def __init__(self, assignment: Assignment, scratch: Path) -> None:
        self.folder = Path(tempfile.mkdtemp(dir=scratch)).resolve()  # No worker can enter it.
        self.student: Student | None = None
        self.classes: dict[str, type] = {}  # The reference's own, by name.
        self.files = [self.folder / name for name in assignment.manifest.test_files]
        self.files += self._marked_files(assignment)
        hidden = read_tree(assignment.secret / "hidden")
        write_tree(self.folder, read_tree(assignment.public) | hidden)
        self._assignment, self._hidden = assignment, {self.folder / name for name in hidden}
        self._access: Access | None = None
        sys.addaudithook(lambda event, arguments: self._access.check(event, arguments) if self._access else None)
        os.chdir(self.folder)
        self._stand_in_for_modules(assignment)

    def _marked_files(self, assignment: Assignment) -> list[Path]:
        """Those of any exercises that were added later, with `@exercise`. They stay where they are."""
        paths = [*assignment.public.glob("tests/test_*.py"), *assignment.secret.glob("hidden/test_*.py")]
        return [path for path in paths if ("seqcheck", "exercise") in imports(path.read_text("utf-8-sig"))]

    def _stand_in_for_modules(self, assignment: Assignment) -> None:
        """The reference gives the constants and the classes of exceptions. None of its functions stays in reach."""
        write_tree(self.folder, {f"{name}.py": text.encode() for name, text in assignment.reference.items()})
        sys.path.insert(0, str(self.folder))
        imported = {module for text in assignment.reference.values() for module, _ in imports(text)}
        names = [*assignment.reference, *sorted(imported & assignment.given.keys())]
        for module in [importlib.import_module(name) for name in names]:
            is_given = module.__name__ in assignment.given
            for name, value in list(vars(module).items()):
                if not callable(value) or getattr(value, "__module__", None) not in names:
                    continue
                if isinstance(value, type):
                    self.classes[name] = value
                is_error = isinstance(value, type) and issubclass(value, BaseException)
                crosses = value.__module__ in assignment.given and (
                    dataclasses.is_dataclass(value) or not isinstance(value, type)
                )
                if not (is_error or crosses):
                    vars(module)[name] = self._definition(module.__name__, name, is_given, value)
            if not is_given:
                (self.folder / f"{module.__name__}.py").unlink()  # A test that reads the source must not find this.
                sys.modules[module.__name__] = _StudentModule(self, module)

    @contextmanager
    def running(self, student: Student, test: Test) -> Iterator[None]:
        """The test's temporary files are in the worker's own folder, so that both sides know them by one path."""
        connection = student._seqcheck_connection
        if connection.stopped:
            raise connection.stopped
        temporary, usual = Path(tempfile.mkdtemp(dir=connection.watchdog.scratch)), tempfile.tempdir
        tempfile.tempdir, vars(test.item.config)["_tmp_path_factory"]._basetemp = str(temporary), temporary
        inputs = [*self._assignment.data_files, *(self._assignment.manifest.hidden_inputs if test.hidden else [])]
        go_between = connection.go_between = GoBetween(connection, self.folder, inputs, temporary, self.classes)
        watched = [Path("/proc", str(connection.child.pid)), Path("/proc/stat")]  # The watchdog reads these.
        readable = [self.folder, self._assignment.public.resolve(), *watched]
        secret = [self._assignment.secret.parent.resolve(), *([] if test.hidden else self._hidden)]
        self._access = Access(connection.watchdog.scratch, readable, secret)
        self.student = student
        try:
            yield
        finally:
            self.student = connection.go_between = self._access = None
            go_between.shared.undo()
            tempfile.tempdir = usual
            os.chdir(self.folder)
            with suppress(RecursionError):
                shutil.rmtree(temporary, ignore_errors=True)

    def _definition(self, module: str, name: str, is_given: bool, reference: Any) -> Deferred:
        def find() -> Any:
            if (student := self.student) is None:
                raise TypeError(f"{name} is used while the file is imported. Move that into a test or a fixture.")
            connection = student._seqcheck_connection
            connection.transcript.names[name] = module
            if not is_given:
                return getattr(student, name)
            found = connection.request(
                "call", getattr, [connection.request("call", __import__, [module], {}), name], {}
            )
            connection.transcript.got(found, name)
            return found

        return Deferred(name, find, reference, lambda: self.student)


class _StudentModule(ModuleType):
    """While a test runs, a variable has the student's value. Before that it has the reference's."""

    def __init__(self, tests: PlainTests, reference: ModuleType) -> None:
        super().__init__(reference.__name__)
        public = [name for name in vars(reference) if not name.startswith("_")]
        vars(self).update(_tests=tests, _names=vars(reference), __all__=vars(reference).get("__all__", public))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name not in self._names:
            raise AttributeError(f"{self.__name__} has no {name}")
        value, student = self._names[name], self._tests.student
        if student is None or callable(value) or inspect.ismodule(value):
            return value
        return student._seqcheck_connection.request("get", name)

    def __setattr__(self, name: str, value: Any) -> None:
        raise TypeError("A test cannot change the student's module, which is in another process.")
