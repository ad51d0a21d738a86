"""How much student code may allocate, so that it meets a MemoryError before the container runs out."""

import re
from importlib import metadata

from seqcheck.core.manifest import package_names
from seqcheck.source.outline import operands
from seqcheck.source.program import Source
from seqcheck.source.statements import split_statements
from seqlab.course.folder import Assignment
from seqlab.intake.submission import Submission

# What the grader's processes and Gradescope's own take. benchmarks/gradescope_limits.py shows whether it is enough.
_RESERVED_MB, _RESERVED_WITH_TORCH_MB = 300, 560
_BUFFERS_MB = 48  # What a compiled library reserves as it loads, and hardly touches.
_IMPORTED_BY_CALL = re.compile(r"""(?m)^[^#\n]*(?:import_module|__import__)\(["'](\w+)""")


def worker_budget(assignment: Assignment, submission: Submission) -> int:
    """In MB of address space, which is what a worker's limit counts."""
    manifest = assignment.manifest
    reserved = _RESERVED_WITH_TORCH_MB if "torch" in package_names(manifest.requires) else _RESERVED_MB
    room = assignment.course.settings.gradescope.memory_mb - reserved
    # A library that the worker loads itself takes addresses for its files, but not that much memory.
    imported = {name for source in set(submission.modules.values()) for name in _imported(source)}
    loaded = [name for name in package_names(manifest.allows) if name.replace("-", "_") in imported]
    return min(manifest.memory_mb, room + sum(map(_mapped_mb, loaded)))


def _imported(source: Source) -> set[str]:
    """The packages that it imports, at its top or inside a function."""
    statements = split_statements(source.text, source.filename)
    modules = {*operands(statements, "IMPORT_NAME"), *_IMPORTED_BY_CALL.findall(source.text)}
    return {module.partition(".")[0] for module in modules}


def _mapped_mb(package: str) -> int:
    try:
        size = sum(file.size or 0 for file in metadata.files(package) or [] if ".so" in file.suffixes)
    except metadata.PackageNotFoundError:
        return 0
    return size and size // 2**20 + _BUFFERS_MB
