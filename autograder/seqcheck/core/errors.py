"""The ways in which a check fails, and the words for them. A local check and grading say the same."""

from dataclasses import dataclass

from seqcheck.core.text import shorten

WRONG_FORM = "The result does not have the form that the docstring promises."


class Broken(Exception):
    """The check cannot be made. The text says why."""


class Mismatch(AssertionError):
    """A wrong result. All three fields are text for the student."""

    def __init__(self, note: str, expected: str | None = None, actual: str | None = None) -> None:
        self.note, self.expected, self.actual = note, expected, actual
        lines = [f"{label} {text}" for label, text in [("expected:", expected), ("got:     ", actual)] if text]
        super().__init__("\n".join([*lines, note]).strip())


def builtin_classes(error: BaseException) -> list[str]:
    """The names of those classes of an exception that Python itself defines, the nearest first."""
    return [kind.__name__ for kind in type(error).__mro__ if kind.__module__ == "builtins"]


def is_out_of_memory(error: BaseException) -> bool:
    """Torch has no class for it on a processor, and raises RuntimeError."""
    signs = ("can't allocate memory", "bad_alloc", "not enough memory")
    return isinstance(error, MemoryError) or (isinstance(error, RuntimeError) and any(s in str(error) for s in signs))


@dataclass(frozen=True)
class Wording:
    reason: str  # A few words that hold nothing of the test's input.
    note: str
    expected: str | None = None
    actual: str | None = None


def word_failure(error: BaseException, raised: str | None) -> Wording:
    """`raised` is the exception with its line, if it came from a call of the student's code and not from the test."""
    if raised is not None:
        return Wording(f"raised {type(error).__name__}", shorten(raised, 1000))
    if isinstance(error, Mismatch):
        return Wording("gave a wrong result", shorten(error.note, 3000), error.expected, error.actual)
    if isinstance(error, AssertionError) or type(error).__name__ == "Failed":  # As `pytest.raises` fails.
        return Wording("gave a wrong result", shorten(str(error), 3000))
    return Wording("gave a result of the wrong form", WRONG_FORM)


def out_of_time(seconds: float) -> str:
    return (
        f"Its tests have {seconds:g} seconds in all. Look for a loop that never ends, or for work that grows "
        "exponentially."
    )
