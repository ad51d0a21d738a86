"""What users have stored must go on opening whole. The files under formats/ are never edited, only joined by others."""

import json
import shutil

from conftest import ROOT

from seqlab.core.result import read_result
from seqlab.reports.feedback import staff_html

FORMAT_1 = ROOT / "tests" / "formats" / "1"


def keeps(new, old):
    if isinstance(old, dict):
        return all(keeps(new[key], value) for key, value in old.items())
    return len(new) == len(old) and all(map(keeps, new, old)) if isinstance(old, list) else new == old


def test_a_result_of_format_1():
    result = read_result(FORMAT_1 / "result.json")
    assert keeps(result.model_dump(mode="json"), json.loads((FORMAT_1 / "result.json").read_text()))
    assert "Nearly right." in staff_html(result)


def test_a_course_and_class_of_format_1_give_the_stored_grade(calendar, seqlab):
    shutil.copytree(FORMAT_1, calendar.root, dirs_exist_ok=True)
    assert seqlab("grade", "calendar", "class", "--out", "out", cwd=calendar.root).returncode == 0
    result = read_result(calendar.root / "out/late-with-bug/result.json")
    assert (result.score, result.total, result.name) == (8, 8.1, "Late With Bug")
