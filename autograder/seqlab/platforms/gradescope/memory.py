"""How much student code may allocate, so that it meets a MemoryError before the container runs out."""

from importlib import metadata

from seqcheck.core.manifest import package_names
from seqlab.course.folder import Assignment
from seqlab.intake.submission import Submission

# What the grader's processes and Gradescope's own take. benchmarks/gradescope_limits.py shows whether it is enough.
_RESERVED_MB, _RESERVED_WITH_TORCH_MB = 300, 560
_BUFFERS_MB = 48  # What a compiled library reserves as it loads, and hardly touches.


def worker_budget(assignment: Assignment, submission: Submission) -> int:
    """In MB of address space, which is what a worker's limit counts."""
    manifest = assignment.manifest
    reserved = _RESERVED_WITH_TORCH_MB if "torch" in package_names(manifest.requires) else _RESERVED_MB
    room = assignment.course.settings.gradescope.memory_mb - reserved
    # A library that the worker loads itself takes addresses for its files, but not that much memory.
    texts = [source.text for source in submission.modules.values()]
    loaded = [name for name in package_names(manifest.allows) if any(name in text for text in texts)]
    return min(manifest.memory_mb, room + sum(map(_mapped_mb, loaded)))


def _mapped_mb(package: str) -> int:
    try:
        size = sum(file.size or 0 for file in metadata.files(package) or [] if ".so" in file.suffixes)
    except metadata.PackageNotFoundError:
        return 0
    return size and size // 2**20 + _BUFFERS_MB
