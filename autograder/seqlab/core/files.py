"""Reading and writing the tool's own files."""

import io
import os
import threading
import tomllib
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TypeVar

from pydantic import BaseModel, TypeAdapter, ValidationError

from seqlab.core.errors import UserError

T = TypeVar("T")
Model = TypeVar("Model", bound=BaseModel)
PARTIAL = ".partial"
_LITTER = ("__pycache__", "results")


@contextmanager
def replacing(path: Path, durable: bool = True) -> Iterator[IO[bytes]]:
    """Write a file so that a reader, or a crash, finds either the old one or the whole new one.

    With `durable` that holds after a power cut too, at the cost of waiting for the disk.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{os.getpid()}-{threading.get_ident()}{PARTIAL}")
    try:
        with partial.open("wb") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_atomically(path: Path, content: str | bytes, durable: bool = True) -> None:
    with replacing(path, durable) as file:
        file.write(content.encode(errors="replace") if isinstance(content, str) else content)


def write_if_changed(path: Path, content: str | bytes) -> None:
    encoded = content.encode(errors="replace") if isinstance(content, str) else content
    if not path.is_file() or path.read_bytes() != encoded:
        write_atomically(path, encoded)


def read_text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def read_toml(path: Path, shape: type[T]) -> T:
    """Read and validate a file, or say which key is wrong."""
    try:
        return TypeAdapter(shape).validate_python(tomllib.loads(read_text(path)))
    except tomllib.TOMLDecodeError as error:
        is_repeated = "twice" in str(error) or "overwrite" in str(error)
        advice = ". A key or a [table] may stand only once, so merge that line with the earlier one." * is_repeated
        raise UserError(f"{path}: {error}{advice}") from None
    except ValidationError as error:
        raise UserError("\n".join(f"{path}: {line}" for line in explain_invalid(error))) from None


def read_json(path: Path, shape: type[Model], advice: str = "") -> Model:
    """Read and validate one of the tool's own files. `advice` says what to do about a damaged one."""
    try:
        return shape.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise UserError(f"{path} cannot be read ({explain_invalid(error)[0]}). {advice}".rstrip()) from None


def explain_invalid(error: ValidationError) -> list[str]:
    lines = []
    for item in error.errors():
        key = ".".join(str(part + 1) if isinstance(part, int) else part for part in item["loc"])
        unknown = item["type"] in ("extra_forbidden", "unexpected_keyword_argument")
        message = "there is no such key" if unknown else item["msg"].removeprefix("Value error, ")
        if key == "format" and item["type"] == "literal_error":
            message = f"this seqlab does not know format {item['input']!r}; a newer one may"
        lines.append(f"{key}: {message}" if key else message)
    return lines


def nearby(path: Path) -> Path:
    """A path as it would be typed in the working folder."""
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def relative(path: Path, folder: Path) -> str:
    """The way from a folder to a path, as it is stored or linked to."""
    return Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()


def read_tree(folder: Path) -> dict[str, bytes]:
    """The files under a folder by relative path, without hidden files, caches and experiments' results."""
    paths = [path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file()]
    kept = [path for path in paths if not any(part.startswith(".") or part in _LITTER for part in path.parts)]
    return {path.as_posix(): (folder / path).read_bytes() for path in kept}


def write_tree(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def under(prefix: str, files: Mapping[str, bytes]) -> dict[str, bytes]:
    return {f"{prefix}/{name}": content for name, content in files.items()}


def zip_bytes(files: Mapping[str, bytes]) -> bytes:
    """An archive that depends only on the files. Those that start with `#!` are executable."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in sorted(files.items()):
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if content.startswith(b"#!") else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
