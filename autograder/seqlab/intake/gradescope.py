"""Who handed in what, and when, from a Gradescope export."""

from collections.abc import Iterator
from typing import Any

import yaml

from seqlab.core.errors import UserError
from seqlab.intake.files import Node

METADATA = "submission_metadata.yml"
Record = tuple[list[dict[str, str]], str]  # The submitters and the time.
_WANTED = ("submitters", "created_at")
_IN_RECORD, _IN_SUBMITTER = 2, 4  # Depths of nesting.
_NULL = ("~", "null")
# These make only strings, lists and dicts, so Ruby's tags do no harm and an id keeps its leading zeros.
_LOADER, _DUMPER = (yaml.CBaseLoader, yaml.CDumper) if yaml.__with_libyaml__ else (yaml.BaseLoader, yaml.Dumper)


def read_records(node: Node) -> dict[str, Record]:
    """By folder."""
    try:
        with node.open() as file:
            trimmed = yaml.emit(_without_results(yaml.parse(file, _LOADER)), Dumper=_DUMPER)
        records = next(yaml.load_all(trimmed, _LOADER), None)
    except yaml.YAMLError as error:
        raise UserError(f"{METADATA} cannot be read: {' '.join(str(error).split())}") from None
    if not isinstance(records, dict):
        raise UserError(f"{METADATA} does not list the submissions. Export them from Gradescope again.")
    return {folder: _record(_fields(record)) for folder, record in records.items() if isinstance(record, dict)}


def _record(record: dict[str, Any]) -> Record:
    listed, time = record.get("submitters"), record.get("created_at", "")
    people = [_texts(person) for person in listed if isinstance(person, dict)] if isinstance(listed, list) else []
    if isinstance(time, dict):
        time = _texts(time).get("utc")
    return people, time if isinstance(time, str) else ""


def _fields(mapping: dict[str, Any]) -> dict[str, Any]:
    """Ruby writes its keys as `:name`."""
    return {key.lstrip(":"): value for key, value in mapping.items()}


def _texts(mapping: dict[str, Any]) -> dict[str, str]:
    return {key: value for key, value in _fields(mapping).items() if isinstance(value, str)}


def _without_results(events: Iterator[Any]) -> Iterator[Any]:
    """Results can be most of a very large file, and nested to any depth, so they never reach the loader."""
    depth, key, dropped = 0, "", dict[str, yaml.ScalarEvent]()
    for event in events:
        if isinstance(event, yaml.CollectionStartEvent):
            if depth == _IN_SUBMITTER or (depth == _IN_RECORD and key not in _WANTED):
                dropped |= _skip(events)
                event = _blank(event.anchor)
            else:
                depth += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            depth -= 1
        elif isinstance(event, yaml.AliasEvent):  # A time is often first written inside the results.
            event = dropped.pop(event.anchor or "", event)
        elif isinstance(event, yaml.ScalarEvent) and not event.style and event.value in _NULL:
            event = _blank(event.anchor)
        key = event.value.lstrip(":") if isinstance(event, yaml.ScalarEvent) else ""
        yield event


def _skip(events: Iterator[Any]) -> dict[str, yaml.ScalarEvent]:
    """Read to the end of a list or a mapping. Returns what its anchors stand for."""
    depth, anchored = 1, {}
    while depth:
        event = next(events)
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if isinstance(event, yaml.ScalarEvent | yaml.CollectionStartEvent) and event.anchor:
            anchored[event.anchor] = event if isinstance(event, yaml.ScalarEvent) else _blank(event.anchor)
    return anchored


def _blank(anchor: str | None) -> yaml.ScalarEvent:
    return yaml.ScalarEvent(anchor, None, (True, True), "")
