"""Making sure that a full disk is never taken for a student's failure."""

import shutil
import tempfile
from pathlib import Path

from seqlab.core.errors import GraderFault
from seqlab.grading.judge.watchdog import MAX_WRITTEN

_PROBE = bytes(2**16)


def ensure_room(scratch: Path, refused: bool = False) -> None:
    """Call it when code has failed. `refused` is the worker's word that a write found no space."""
    try:
        with tempfile.TemporaryFile(dir=scratch, buffering=0) as file:
            full = file.write(_PROBE) != len(_PROBE)
    except OSError:
        full = True
    # The file that was refused may be gone by now, so there must be room for all that a worker may write.
    if full or (refused and shutil.disk_usage(scratch).free < MAX_WRITTEN):
        raise GraderFault(f"The disk of {scratch.parent} is full. Make room or set TMPDIR, and grade again.")
