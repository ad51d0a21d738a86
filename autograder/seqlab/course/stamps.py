"""The first line of a generated file in `assignments/`, whose digest tells an edited file from an outdated one."""

import hashlib
import re
from pathlib import Path

from seqlab.core.files import read_text

_STAMP = re.compile(r"(?:#|<!--) Generated from .* \[(?P<digest>[0-9a-f]{8})\](?: -->)?\n")


def stamped(text: str, path: Path, source: str) -> str:
    """What the file at `path` should hold. One that is right but for the lack of a stamp may stay so."""
    if path.exists() and read_text(path) == text:
        return text
    words = f"Generated from {source}. Make changes there. [{_digest(text)}]"
    return f"# {words}\n{text}" if path.suffix == ".py" else f"<!-- {words} -->\n{text}"


def unstamped(text: str) -> str:
    return _STAMP.sub("", text, count=1)


def was_edited(path: Path, source: Path) -> bool:
    """For a file that differs from what its source generates. Without a stamp, the newer of the two has changed."""
    text = read_text(path)
    if stamp := _STAMP.search(text):
        return stamp["digest"] != _digest(unstamped(text))
    return path.stat().st_mtime_ns >= source.stat().st_mtime_ns


def _digest(text: str) -> str:
    return hashlib.sha256(text.rstrip().encode()).hexdigest()[:8]
