"""Errors that are more than a wrong result."""


class Broken(Exception):
    """The check cannot be made. The text says why."""


def is_out_of_memory(error: BaseException) -> bool:
    """Torch has no class for it on a processor, and raises RuntimeError."""
    signs = ("can't allocate memory", "bad_alloc", "not enough memory")
    return isinstance(error, MemoryError) or (isinstance(error, RuntimeError) and any(s in str(error) for s in signs))
