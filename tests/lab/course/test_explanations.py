import pytest
from conftest import ROOT

from seqlab.core.errors import UserError
from seqlab.core.files import write_tree
from seqlab.course.explanations import read_explanations, released_explanations
from seqlab.course.folder import Course
from seqlab.runs.batch import RunOptions, grade_class


@pytest.mark.parametrize("name", Course(ROOT).names)
def test_every_question_is_explained_with_the_reference_answer(name, course):
    assignment, namespace = course.assignment(name), {}
    exec(assignment.reference["concepts"], namespace)
    answers, explained = namespace["concepts"](), read_explanations(assignment)["concepts"]
    assert list(explained) == list(answers)
    for question, answer in answers.items():
        stated = explained[question].split()[3].rstrip(".:").replace(",", "")
        assert stated == str(answer)


def explaining(root, *names):
    course = Course(root)
    course.settings.explain_quizzes = list(names)
    return course


def test_only_a_named_assignment_is_explained():
    def released(*names):
        return released_explanations(explaining(ROOT, *names).assignment("hw1_spans"))

    assert released() == released("hw2_hmm") == {}
    assert "stray" in released("hw1_spans")["concepts"]["repair"]


def test_a_misspelt_assignment_is_not_ignored(calendar):
    (calendar.root / "seqlab.toml").write_text("format = 1\nexplain_quizzes = ['calender']\n")
    with pytest.raises(UserError, match=r"explain_quizzes: .*Did you mean 'calendar'"):
        Course(calendar.root).assignment("calendar")


def test_the_files_sent_to_another_machine_explain_no_other_assignment(tmp_path):
    write_tree(tmp_path, explaining(ROOT, "hw1_spans").assignment("hw2_hmm").course_files())
    assert released_explanations(explaining(tmp_path, "hw1_spans").assignment("hw2_hmm")) == {}


def test_a_missing_file_and_an_unknown_quiz_are_named(calendar):
    assignment = explaining(calendar.root, "calendar").assignment("calendar")
    with pytest.raises(UserError, match=r"There is no .*explanations\.toml"):
        released_explanations(assignment)
    (assignment.secret / "explanations.toml").write_text("format = 1\n[quizzes.is_leap]\nq1 = 'Because.'")
    with pytest.raises(UserError, match="has no quiz 'is_leap'"):
        read_explanations(assignment)


def test_releasing_and_withdrawing_them_changes_the_page_and_regrades_nothing(calendar, tmp_path):
    manifest = calendar.manifest_path("calendar")
    manifest.write_text(manifest.read_text() + "quiz = true\n")
    (calendar.root / "solutions/calendar/explanations.toml").write_text("format = 1\nquizzes.is_leap.why = 'Orbits.'")
    write_tree(tmp_path / "class", {"guesses/years.py": b"def is_leap(year):\n    return year > 2024"})

    def grade(out, *names):
        assignment = explaining(calendar.root, *names).assignment("calendar")
        run = grade_class(assignment, tmp_path / "class", tmp_path / out, RunOptions(jobs=1)).run
        return bool(run), "Orbits." in (tmp_path / out / "guesses/feedback.html").read_text()

    assert grade("out", "calendar") == (True, True)
    assert grade("out") == (False, False)
    assert grade("out", "calendar") == (False, True)
