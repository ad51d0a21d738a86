"""The files for "Re-Upload Submissions". Canvas renames each to the student's own upload, so it takes that form."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import get_args

from seqcheck.core.text import tame
from seqlab.core.exercise_result import Level
from seqlab.core.files import zip_bytes
from seqlab.core.result import Adjustment, Result
from seqlab.intake.canvas import CanvasName, name_of_upload
from seqlab.marks.graded import FEEDBACK, Graded
from seqlab.marks.people import People, Person
from seqlab.marks.roster import Roster
from seqlab.reports.feedback import feedback_html

_INTRODUCTION = "This is your feedback. Canvas has given it the name of the file that you handed in."


def page_as_text(page: str) -> str:
    from inscriptis import get_text
    from inscriptis.css_profiles import CSS_PROFILES
    from inscriptis.model.config import ParserConfig

    styles = CSS_PROFILES["strict"]
    config = ParserConfig(css=styles | dict.fromkeys(("summary", "table", "section"), styles["p"]))
    lines = [line.rstrip() for line in tame(get_text(page, config)).split("\n")]
    return re.sub(r"\n{3,}", "\n\n", "\n".join([_INTRODUCTION, "", *lines])).strip() + "\n"


def _as_module(page: str) -> bytes:
    """Nothing but comments, so that nothing in it can run."""
    return "".join(f"# {line}".rstrip() + "\n" for line in page_as_text(page).splitlines()).encode()


def _as_notebook(page: str) -> bytes:
    """Fenced text reads the same in every viewer, and none takes it for markup."""
    text = page_as_text(page)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    cell = {"cell_type": "markdown", "metadata": {}, "source": f"{fence}text\n{text}{fence}"}
    return json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}, indent=1).encode()


_FORMS: dict[str, Callable[[str], bytes]] = {  # By the upload's ending, the best first.
    "zip": lambda page: zip_bytes({FEEDBACK: page.encode()}),
    "html": str.encode,
    "ipynb": _as_notebook,
    "py": _as_module,
    "txt": lambda page: page_as_text(page).encode(),
    "md": lambda page: re.sub(r"(?m)^(?=.)", "    ", page_as_text(page)).encode(),
}


def reupload_files(graded: Graded, roster: Roster, notes: dict[str, list[str]]) -> Iterator[tuple[str, bytes]]:
    """One file for each hand-in. The numbers in its name say whose it is, even while grading is anonymous."""
    hand_ins = defaultdict(list)
    for result in graded.results:
        if result.has_score:
            hand_ins[result.group or (result.student,)].append(result)
    for members in hand_ins.values():
        uploads = [(name, m) for m in members for upload in m.uploads if (name := name_of_upload(upload, m.ids))]
        usable = [(name, member) for ending in _FORMS for name, member in uploads if _ending(name) == ending]
        if not usable or (page := graded.page(usable[0][1])) is None:
            reason = "with no file in Canvas that feedback could open as. 'seqlab canvas post' reaches them"
            notes[f"No feedback file, {reason}"] += [member.student for member in members]
            continue
        name, owner = usable[0]
        text = page.decode()
        if len(members) > 1 or _is_a_groups(name, owner, roster):
            shared = _shared_adjustments(owner, members)
            if any(member.adjustments != shared for member in members):
                text = _group_page(graded.whole(owner), graded.code(owner), text, shared)
                notes["Sent without personal rulings or a total, since a whole group sees it"].append(owner.student)
        yield _entry_name(name), _FORMS[_ending(name)](text)


def _ending(name: CanvasName) -> str:
    return name.file.rpartition(".")[2].lower()


def _entry_name(name: CanvasName) -> str:
    """Canvas takes the first two numbers for the user and the file, and skips a name whose last part is link..."""
    owner = name.name.replace("_", "") if re.search(r"(^|_)\d+(_|$)", name.name) else name.name
    owner = f"group{owner}" if owner.isdigit() or owner.startswith(".") else owner
    confusing = re.search(r"(^|_)(\d+_|link[^_]*$)", name.file)
    return f"{owner}_{name.user}_{name.upload}_{f'feedback.{_ending(name)}' if confusing else name.file}"


def _is_a_groups(name: CanvasName, result: Result, roster: Roster) -> bool:
    """A download names a group's files for the group, beside one member's number. An anonymous one does not tell."""
    by_name = result.model_copy(update={"name": None, "student": f"{name.name}_0", "ids": {"canvas": "0"}})
    person = roster.match([result])[result.student].person
    return person is None or not People([Person(person.name, {"": ""})]).match([by_name])[by_name.student].person


def _shared_adjustments(owner: Result, members: list[Result]) -> list[Adjustment]:
    """Those that every member has. Where the others are not known, those that are only about the work."""
    if len(members) > 1:
        return [item for item in owner.adjustments if all(item in member.adjustments for member in members)]
    has_extension = any(item.kind == "extension" for item in owner.adjustments)
    kinds = ("extra", "written", "check", "override", *([] if has_extension else ["late"]))
    return [item for item in owner.adjustments if item.kind in kinds and not item.final]


def _group_page(result: Result, code: dict[str, str], page: str, shared: list[Adjustment]) -> str:
    """It shows as much of the tests as the student's own page does. If that cannot be told, it shows the least."""
    level: Level = next((level for level in get_args(Level) if feedback_html(result, level, code) == page), "points")
    fields = {"name": None, "adjustments": shared, "total": None, "excused": False}
    return feedback_html(result.model_copy(update=fields), level, code)
