"""Which tests a `void` ruling means."""

import difflib
from collections.abc import Iterable

from seqlab.core.errors import UserError
from seqlab.marks.adjustments import Ruling

TestName = tuple[str, str]  # The exercise, and the test's title.


def voided_tests(rulings: Iterable[Ruling], known: set[TestName]) -> frozenset[TestName]:
    """Raises UserError for a ruling that means no test, or tests of several exercises."""
    return frozenset(test for ruling in rulings for test in _meant_by(ruling, known))


def _meant_by(ruling: Ruling, known: set[TestName]) -> set[TestName]:
    text = _plain(str(ruling.value))

    def is_named(exercise: str, title: str) -> bool:
        return text in (_plain(title), _plain(f"{exercise}: {title}"))

    found = {test for test in known if is_named(*test)}
    # A title without its case in brackets stands for all the cases.
    found = found or {
        (e, title) for e, title in known if title.endswith(")") and is_named(e, title.rpartition(" (")[0])
    }
    if len({exercise for exercise, _ in found}) == 1:
        return found
    if found:
        raise UserError(
            f"{ruling.where}: several exercises have a test '{ruling.value}'. Write one of:{_list(sorted(found))}"
        )
    nearest = sorted(sorted(known), key=lambda test: -_likeness(text, test))[:3]
    raise UserError(f"{ruling.where}: there is no test '{ruling.value}'. The nearest are:{_list(nearest)}")


def _plain(text: str) -> str:
    """Without what copying a title from a page changes."""
    return " ".join(text.replace("`", "").replace("’", "'").replace(":", " : ").casefold().split()).rstrip(".")


def _likeness(text: str, test: TestName) -> float:
    return max(difflib.SequenceMatcher(None, text, _plain(name)).ratio() for name in (test[1], ": ".join(test)))


def _list(tests: Iterable[TestName]) -> str:
    return "".join(f"\n  {exercise}: {title}" for exercise, title in tests)
