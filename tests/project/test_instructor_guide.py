"""docs/instructor.md, carried out as written."""

import csv
import re
import shlex

import pytest
from term_samples import notebook, write, zipped

GRADEBOOK = (
    "Student,ID,SIS Login ID,Section,HW 1 (71),HW 2 (72)\n"
    "    Points Possible,,,,110.00,110.00\n"
    '"Time, On",4821,s01,A,{},\n'
    '"Late, Day",4822,s02,A,{},\n'
    '"Extension, Has",4823,s03,A,{},\n'
    '"Show, No",4824,s04,A,,\n'
)


def download(hw1):
    """The same right work, handed in three ways."""
    work = {f"{module}.py": text for module, text in hw1.reference.items()}
    answers = {"answers.md": hw1.generated["answers.md"] + "\nOne sequence for each predicate.\n"}
    handout = {f"hw1 (é)/{name}": text for name, text in hw1.generated.items()}
    cells = ["%pip install seqeval", *reversed(work.values())]
    loose = {
        f"lateday_LATE_4822_91{n}_{name.upper().replace('.PY', '-1.py')}": "\ufeff" + text.replace("\n", "\r\n")
        for n, (name, text) in enumerate(work.items())
    }
    return loose | {
        "timeon_4821_900_hw1.zip": zipped(work | answers),
        "extensionhas_LATE_4823_920_hw1.zip": zipped(handout | {"Untitled.ipynb": notebook(*cells)}),
    }


@pytest.mark.slow
def test_the_guide(course, seqlab, tmp_path):
    guide = (course.root / "docs/instructor.md").read_text("utf-8")
    folder, said = tmp_path, []
    for name, text in re.findall(r"(?:`([\w.]+)`\n)?```\w+\n(.*?)```", guide, re.DOTALL):
        if name:
            write(folder, {name: text})
            continue
        for program, *args in map(shlex.split, text.splitlines()):
            if program == "cd":
                folder /= args[0]
                hand_ins = zipped(download(course.assignment("hw1_spans")))
                write(folder, {"submissions.zip": hand_ins, "gradebook.csv": GRADEBOOK.format("", "", "")})
                continue
            assert program == "seqlab"
            done = seqlab(*args, cwd=folder)
            assert done.returncode == 0, done.stdout + done.stderr
            said.append(done.stdout)

    rows = csv.DictReader((folder / "graded/hw1/grades.csv").read_text().splitlines())
    assert {row["name"]: (row["score"], row["total"], row["flags"]) for row in rows} == {
        "On Time": ("100", "109", ""),
        "Day Late": ("100", "90", ""),
        "Has Extension": ("100", "100", ""),
        "No Show": ("", "", ""),
    }
    assert (folder / "upload.csv").read_text() == GRADEBOOK.format(109, 90, 100)
    assert "Show, No" in said[-1]
    assert "needs an example" in (folder / "graded/hw1/timeon_4821/feedback.html").read_text()
    assert (folder / "handouts/hw1_spans.zip").is_file()
