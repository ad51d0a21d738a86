"""Comparing and merging the contents of one file, whatever its line ends."""

import ast
import codecs
import difflib
import hashlib
import re
import shutil
import subprocess
import tempfile
import tomllib
from pathlib import Path
from typing import Any

import tomlkit

from seqlab.core.errors import UserError

_MARKER = re.compile(rb"(?m)^(<{7}|\|{7}|>{7}) ")
_MOST_CONFLICTS = 127  # git's exit code counts them up to here, and is higher for an error.


def is_binary(content: bytes) -> bool:
    return b"\0" in content


def normal(content: bytes) -> bytes:
    """Without what an editor on Windows adds."""
    return content if is_binary(content) else content.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")


def with_line_ends_of(model: bytes, content: bytes) -> bytes:
    return content.replace(b"\n", b"\r\n") if b"\r\n" in model and not is_binary(model + content) else content


def fingerprint(content: bytes | None) -> str | None:
    return None if content is None else hashlib.sha256(normal(content)).hexdigest()[:16]


def has_markers(content: bytes) -> bool:
    return bool(_MARKER.search(content))


def marked(yours: bytes, new: bytes) -> bytes:
    """Both files whole, as one conflict."""
    return b"<<<<<<< yours\n%b\n=======\n%b\n>>>>>>> new\n" % (yours.rstrip(b"\n"), new.rstrip(b"\n"))


def merge_lines(original: bytes, yours: bytes, new: bytes) -> bytes:
    """Both sets of edits, with git's markers where they meet."""
    if not shutil.which("git"):
        return marked(yours, new)
    versions = {"yours": yours, "original": original, "new": new}
    with tempfile.TemporaryDirectory() as folder:
        for name, content in versions.items():
            Path(folder, name).write_bytes(content)
        style = "--diff3" if original else "--no-diff3"
        done = subprocess.run(["git", "merge-file", "--stdout", style, *versions], cwd=folder, capture_output=True)
    if not 0 <= done.returncode <= _MOST_CONFLICTS:
        raise UserError(f"git cannot merge files here: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout


def merge_rules(original: bytes, yours: bytes, new: bytes) -> bytes:
    """Two edits of a `.gitignore`. The instructor's own rules come last, where they overrule the others."""
    deleted = set(original.splitlines()) - {b"", *yours.splitlines()}
    known = {*original.splitlines(), *new.splitlines()}
    kept = [line for line in new.splitlines() if line not in deleted]
    own = [line for line in yours.splitlines() if line not in known]
    return b"\n".join([*kept, b"", *own]).rstrip(b"\n") + b"\n"


class _Clash(Exception):
    """Both sides changed one value."""


def merge_manifest(original: bytes, yours: bytes, new: bytes) -> bytes | None:
    """The new manifest with your values. None if they clash with its own, or if your comments would be lost.

    It goes key by key, since a manifest's lines are so close together that by lines most edits would conflict.
    """
    try:
        if _comments(yours) - _comments(original):
            return None
        merged = tomlkit.parse(new.decode())
        _carry_over(tomllib.loads(original.decode()), tomllib.loads(yours.decode()), merged)
    except (_Clash, ValueError):
        return None
    return tomlkit.dumps(merged).encode()


def _comments(content: bytes) -> set[bytes]:
    return set(re.findall(rb"#.*", content))


def _carry_over(original: dict[str, Any], yours: dict[str, Any], merged: Any) -> None:
    for key in original | yours:
        before, wanted, new = original.get(key), yours.get(key), merged.get(key)
        if wanted in (before, new):
            continue
        if _names(before) and _names(wanted) and _names(new):
            _carry_over_list(before, wanted, new)
        elif new != before:
            raise _Clash
        elif wanted is None:
            del merged[key]
        else:
            merged[key] = wanted


def _carry_over_list(original: Any, yours: Any, merged: Any) -> None:
    """Exercises or questions, matched by name. Adding, removing or moving one is left to the merge by lines."""
    if _names(yours) != _names(original):
        raise _Clash
    by_name = dict(zip(_names(merged), merged))
    for before, wanted in zip(original, yours):
        if wanted != before and wanted["name"] not in by_name:
            raise _Clash
        _carry_over(before, wanted, by_name.get(wanted["name"], {}))


def _names(value: Any) -> list[str]:
    is_named = isinstance(value, list) and all(isinstance(item, dict) and "name" in item for item in value)
    return [item["name"] for item in value] if is_named else []


def syntax_error(name: str, content: bytes) -> str | None:
    try:
        if name.endswith(".py"):
            ast.parse(content)
        elif name.endswith(".toml"):
            tomllib.loads(content.decode())
    except (SyntaxError, ValueError) as error:
        return str(error)
    return None


def difference(before: bytes, after: bytes) -> list[str]:
    old, new = (content.decode(errors="replace").splitlines() for content in (before, after))
    return list(difflib.unified_diff(old, new, n=1, lineterm=""))[2:]


def marked_parts(content: bytes) -> list[str]:
    """The lines from each opening marker to its closing one."""
    parts = re.findall(r"(?ms)^<{7} .*?^>{7} [^\n]*", content.decode(errors="replace"))
    return [line for part in parts for line in part.splitlines()]
