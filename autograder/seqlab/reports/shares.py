"""Who marks which answer. The deal is recorded, so that a late hand-in moves nobody's work to someone else."""

from collections import Counter
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from seqlab.core.files import read_json, write_atomically

Task = tuple[str, str]  # A question or an exercise, and a student's alias or a group of like behaviour.


class _Deal(BaseModel):
    markers: list[str]
    marker_of: dict[str, str]  # By alias.


class _Record(BaseModel):
    format: Literal[1] = 1
    questions: dict[str, _Deal] = {}


def deal(tasks: list[Task], markers: list[str], begun: dict[Task, str], path: Path) -> dict[Task, str]:
    """Even shares, each a run of `tasks`, so that a marker has few questions. Those in `begun` stay where they are."""
    record = read_json(path, _Record, "Delete it to share the answers out afresh.") if path.exists() else _Record()
    shares: dict[Task, str] = {}
    for question, alias in tasks:
        earlier = record.questions.get(question)
        kept = earlier.marker_of.get(alias) if earlier and set(earlier.markers) == set(markers) else None
        if marker := begun.get((question, alias), kept):
            shares[question, alias] = marker
    free = [task for task in tasks if task not in shares]
    loads, takers = Counter(shares.values()), []
    for _ in free:
        takers.append(min(markers, key=loads.__getitem__))
        loads[takers[-1]] += 1
    shares |= zip(free, sorted(takers, key=markers.index))
    for question in dict(tasks):
        marker_of = {alias: marker for (name, alias), marker in shares.items() if name == question}
        record.questions[question] = _Deal(markers=markers, marker_of=marker_of)
    write_atomically(path, record.model_dump_json(indent=1))
    return shares
