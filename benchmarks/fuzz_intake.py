"""Damage hand-ins and LMS downloads at random. Intake must give work or a reason, and never raise or stall."""

import argparse
import io
import json
import random
import resource
import tempfile
import time
import zipfile
from collections import Counter
from pathlib import Path
from typing import Any

from seqlab.core.errors import UserError
from seqlab.core.files import zip_bytes
from seqlab.core.result import Result
from seqlab.course.folder import Assignment, Course
from seqlab.intake.entries import folded, read_one, scan
from seqlab.intake.submission import Submission

SCRAPS = [b"\0", b"\xff" * 4, b"\\", b'"""', b"'", b"(", b"[", b"\n", b"\r", b" ", b"%", b"!x\n", b"?\n", b"\\ud800"]
SCRAPS += [b"../", b"/", b"PK\1\2", b"PK\5\6", b"PK\6\6", b"import ", b"def ", b"## ", b"*a ", b"&a ", b"- ", b"{"]
ODD: list[Any] = [None, 1, "\ud800", [], [None], {}, {"nbgrader": 1}, ["a", 1], "markdown", "code", "%%time\n"]
METADATA = b"submission_1:\n  :submitters:\n  - :name: A B\n    :sid: '1'\n  :created_at: 2027-03-01 09:15:00.0 Z\n"


class Fuzzer:
    def __init__(self, assignment: Assignment, folder: Path) -> None:
        self.assignment, self.path, self.rng = assignment, folder / "sample.zip", random.Random()

    def attempt(self, seed: int) -> str:
        """Read one damaged input, and say how that ended."""
        self.rng.seed(seed)
        whole_class = self.rng.random() < 0.3
        self.path.write_bytes(self.archive(self.download() if whole_class else self.hand_in()))
        if not whole_class:
            return check(read_one(self.path, self.assignment))
        try:
            entries = scan(self.path, self.assignment)
        except UserError:
            return "download refused"
        assert len({folded(entry.who.student) for entry in entries}) == len(entries)
        return max(check(entry.read()) for entry in entries)

    def damage(self, data: bytes, chance: float) -> bytes:
        rng, changed = self.rng, bytearray(data)
        for _ in range(rng.randint(1, 6) if rng.random() < chance else 0):
            # A zip keeps its list of names at the end.
            at = rng.randint(rng.choice([0, max(0, len(changed) - 300)]), len(changed))
            new = rng.choice([rng.randbytes(1), rng.choice(SCRAPS), rng.choice(SCRAPS) * rng.choice([2, 100, 30_000])])
            changed[at : at + rng.choice([len(new), len(new), len(new), 0, 1000])] = new
        return bytes(changed)

    def archive(self, files: dict[str, bytes]) -> bytes:
        named = {self.damage(name.encode(), 0.1)[:300].decode(errors="replace"): data for name, data in files.items()}
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", self.rng.choice([zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])) as archive:
            for name, data in {name.partition("\0")[0] or "x": data for name, data in named.items()}.items():
                archive.writestr(name, data)
        return self.damage(buffer.getvalue(), 0.3)

    def hand_in(self) -> dict[str, bytes]:
        texts = self.assignment.generated | {f"{name} (1).py": text for name, text in self.assignment.reference.items()}
        cells: list[Any] = [
            {"cell_type": "code" if name.endswith(".py") else "markdown", "source": text}
            for name, text in texts.items()
        ]
        for cell in cells:
            cell["source"] = self.damage(cell["source"].encode(), 0.2).decode(errors="replace")
            if self.rng.random() < 0.05:
                cell[self.rng.choice(["source", "cell_type", "metadata", "id"])] = self.rng.choice(ODD)
        texts["work.ipynb"] = json.dumps({"cells": cells})
        names = self.rng.sample(sorted(texts), self.rng.randint(1, len(texts)))
        files = {name: self.damage(texts[name].encode(), 0.4) for name in names}
        return {"inner.zip": self.archive(files)} if self.rng.random() < 0.3 else files

    def download(self) -> dict[str, bytes]:
        stamps = {f"{s}/{self.assignment.name}/timestamp.txt": b"2027-03-01 09:15:00.1 UTC" for s in "ab"}
        gathered = b'{"format": 1, "students": {"a": {"submitted_at": "2027-03-01T09:15:00Z", "commit": "abc"}}}'
        prefix, records = self.rng.choice(
            [
                ("a_LATE_123_456_", {}),
                ("A B_12_assignsubmission_file/", {}),
                ("submission_1/", {"submission_metadata.yml": METADATA}),
                (f"a/{self.assignment.name}/", stamps),
                ("a/", {".submitted.json": gathered}),
            ]
        )
        damaged = {name: self.damage(data, 0.6) for name, data in records.items()}
        return damaged | {f"{prefix}w.zip": zip_bytes(self.hand_in())}


def check(found: Submission) -> str:
    assert bool(found.problem) != bool(found.modules)
    assert found.student and "/" not in found.student and not found.student.startswith(".")
    sources = set(found.modules.values())
    assert len({source.filename for source in sources}) == len(sources)
    "".join([found.problem or "", *(source.filename + source.text for source in sources)]).encode()
    fields = {key: value for key, value in vars(found).items() if key in Result.model_fields and key != "papers"}
    Result(assignment="", score=0, max_score=0, **fields).model_dump_json()
    return "unreadable" if found.problem else "read"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=180, help="of processor time")
    parser.add_argument("--first", type=int, default=0, help="the first seed; each input has its own")
    options = parser.parse_args()
    outcomes, slowest, seed = Counter[str](), (0.0, 0), options.first
    with tempfile.TemporaryDirectory() as folder:
        fuzzer = Fuzzer(Course.find().assignment("hw1_spans"), Path(folder))
        while (start := time.process_time()) < options.seconds:
            try:
                outcomes[fuzzer.attempt(seed)] += 1
            except Exception as error:
                error.add_note(f"Repeat this with --first {seed}.")
                raise
            slowest, seed = max(slowest, (time.process_time() - start, seed)), seed + 1
    print(f"{outcomes.total():,} inputs and no failure: {dict(outcomes)}.")
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(f"The slowest, seed {slowest[1]}, took {slowest[0]:.2f} s. Peak memory was {memory} MB.")


if __name__ == "__main__":
    main()
