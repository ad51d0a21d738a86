"""Who handed in what, and when, from a Gradescope export."""

from collections.abc import Iterator
from typing import Any

import yaml

from seqlab.core.errors import UserError
from seqlab.intake.nodes import Node

METADATA = "submission_metadata.yml"
Record = tuple[list[dict[str, str]], str]  # The submitters and the time.
_DEPTH = 3  # Folder, key, submitter. What lies deeper is results, which can be most of a very large file.


def read_records(node: Node) -> dict[str, Record]:
    """By folder. Read as a stream of text, so that Ruby's tags do no harm and an id keeps its leading zeros."""
    try:
        with node.open() as file:
            events = yaml.parse(file, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
            first = next((event for event in events if isinstance(event, yaml.NodeEvent)), None)
            records = _value(first, events, {}, 0)
    except yaml.YAMLError as error:
        raise UserError(f"{METADATA} cannot be read: {' '.join(str(error).split())}") from None
    if not isinstance(records, dict):
        raise UserError(f"{METADATA} does not list the submissions. Export them from Gradescope again.")
    return {folder: _record(record) for folder, record in records.items() if isinstance(record, dict)}


def _record(record: dict[str, Any]) -> Record:
    listed = record.get("submitters")
    people = [person for person in listed if isinstance(person, dict)] if isinstance(listed, list) else []
    time = record.get("created_at", "")
    time = time.get("utc", "") if isinstance(time, dict) else time
    return [{key: value for key, value in person.items() if isinstance(value, str)} for person in people], str(time)


def _value(event: Any, events: Iterator[Any], anchors: dict[str, Any], depth: int, wanted: bool = True) -> Any:
    value: Any = ""
    if isinstance(event, yaml.AliasEvent):
        return anchors.get(event.anchor or "", "")
    if isinstance(event, yaml.ScalarEvent):
        value = "" if not event.style and event.value in ("~", "null") else event.value
    elif not isinstance(event, yaml.CollectionStartEvent):
        return None
    elif not wanted or depth > _DEPTH:
        _skip(events, anchors)
    else:
        items: list[Any] = []
        while not isinstance(part := next(events), yaml.CollectionEndEvent):
            keep = depth != 1 or (bool(items) and str(items[-1]).lstrip(":") in ("submitters", "created_at"))
            items.append(_value(part, events, anchors, depth + 1, keep))
        keys = (str(key).lstrip(":") for key in items[::2])
        value = dict(zip(keys, items[1::2])) if isinstance(event, yaml.MappingStartEvent) else items
    if event.anchor:
        anchors[event.anchor] = value
    return value


def _skip(events: Iterator[Any], anchors: dict[str, Any]) -> None:
    depth = 1
    while depth:
        event = next(events)
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if isinstance(event, yaml.ScalarEvent) and event.anchor:
            anchors[event.anchor] = event.value
