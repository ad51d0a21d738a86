"""What a student's results, or a damaged export, can put into Gradescope's list of submissions."""

import pytest
from term_samples import RIGHT, write

from seqlab.intake.entries import scan

PERSON = "  :submitters:\n  - :sid: 007\n    :email: ~\n"
DOUBLING = "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(16))


@pytest.mark.parametrize(
    "text",
    [
        f"submission_1:\n  :results: {'[' * 600}{']' * 600}\n{PERSON}",
        f"submission_1:\n{PERSON}    :name: {'{a: ' * 600}{'}' * 600}\n",
        f"submission_1:\n  :results: &all {{a: &some [1]}}\n  :history: *all\n  :score: *some\n{PERSON}",
        f"a0: &a0 [x]\n{DOUBLING}submission_1:\n{PERSON}  :created_at: *a16\n",
        f"submission_1: !!python/object/apply:dict\n{PERSON}",
        f"submission_1:\n{PERSON}---\nanother: document\n",
    ],
    ids=["deep results", "deep name", "aliases of results", "doubling aliases", "a tag", "two documents"],
)
def test_the_submitter_is_still_found(text, calendar, tmp_path):
    folder = write(tmp_path / "export", {"submission_metadata.yml": text, "submission_1/years.py": RIGHT})
    (found,) = (entry.read() for entry in scan(folder, calendar.assignment("calendar")))
    assert (found.student, found.ids, found.submitted_at) == ("007", {"sid": "007"}, None)
