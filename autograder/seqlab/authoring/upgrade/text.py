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
