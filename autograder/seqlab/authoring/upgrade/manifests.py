"""Merging a manifest key by key. Its lines are short and close together, so by lines most edits would conflict."""

import re
import tomllib
from typing import Any

import tomlkit


class _Clash(Exception):
    """Both sides changed one value."""


def merge_manifest(original: bytes, yours: bytes, new: bytes) -> bytes | None:
    """The new manifest with your values. None if they clash with its own, or if your comments would be lost."""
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
