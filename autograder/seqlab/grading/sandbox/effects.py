"""What a call does besides returning. A plain pytest test expects to see it all, so the worker reports it."""

import io
import warnings
from collections.abc import Callable, Mapping
from contextlib import ExitStack, redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from typing import Any

from seqcheck.core.errors import is_out_of_memory


def put_files(files: Mapping[str, bytes | None]) -> None:
    """Into the working folder. For None, only the folder above it is made."""
    for name, content in files.items():
        with suppress(OSError):  # Where no file may be written, the reference fails too, and nobody loses a point.
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            if content is not None:
                Path(name).write_bytes(content)


def call_with_effects(
    report: Callable[[dict[str, Any]], None],
    function: Callable[..., Any],
    args: list[Any],
    kwargs: dict[str, Any],
    files: dict[str, bytes | None],
    is_listening: bool,
) -> Any:
    """`files` are those that the arguments name. `is_listening` says that the test reads what is printed."""
    put_files(files)
    arguments, out, err = [*args, *kwargs.values()], io.StringIO(), io.StringIO()
    effects: dict[str, Any] = {}
    with ExitStack() as stack:
        warned = stack.enter_context(warnings.catch_warnings(record=True, action="always"))
        if is_listening:
            stack.enter_context(redirect_stdout(out))
            stack.enter_context(redirect_stderr(err))
        try:
            result = function(*args, **kwargs)
            effects["returned"] = next((place for place, value in enumerate(arguments) if value is result), None)
            return result
        except Exception as error:
            if not is_out_of_memory(error):
                effects["error"] = [_class_names(type(error)), str(error), error.args, vars(error)]
            raise
        finally:
            effects["arguments"] = arguments
            effects["printed"] = out.getvalue(), err.getvalue()
            effects["warnings"] = list(dict.fromkeys((_class_names(w.category), str(w.message)) for w in warned))
            effects["files"] = {name: Path(name).read_bytes() for name in files if Path(name).is_file()}
            report(effects)


def _class_names(kind: type) -> tuple[str, ...]:
    return tuple(base.__name__ for base in kind.__mro__)
