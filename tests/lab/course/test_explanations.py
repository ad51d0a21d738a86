import pytest
from conftest import ROOT

from seqlab.core.errors import UserError
from seqlab.course.explanations import read_explanations, released_explanations
from seqlab.course.folder import Course


@pytest.mark.parametrize("name", Course(ROOT).names)
def test_every_question_is_explained_with_the_reference_answer(name, course):
    assignment, namespace = course.assignment(name), {}
    exec(assignment.reference["concepts"], namespace)
    answers, explained = namespace["concepts"](), read_explanations(assignment)["concepts"]
    assert list(explained) == list(answers)
    for question, answer in answers.items():
        stated = explained[question].split()[3].rstrip(".:").replace(",", "")
        assert stated == str(answer)


def test_only_a_named_assignment_is_explained(course):
    assignment = course.assignment("hw1_spans")
    assert released_explanations(assignment, []) == released_explanations(assignment, ["hw2_hmm"]) == {}
    assert "stray" in released_explanations(assignment, ["hw1_spans"])["concepts"]["repair"]
    with pytest.raises(UserError, match="Did you mean 'hw1_spans'"):
        released_explanations(assignment, ["hw1"])


def test_a_missing_file_and_an_unknown_quiz_are_named(calendar):
    assignment = calendar.assignment("calendar")
    assert released_explanations(assignment, []) == {}
    with pytest.raises(UserError, match=r"There is no .*explanations\.toml"):
        released_explanations(assignment, ["calendar"])
    (assignment.secret / "explanations.toml").write_text("format = 1\n[quizzes.is_leap]\nq1 = 'Because.'")
    with pytest.raises(UserError, match="has no quiz 'is_leap'"):
        read_explanations(assignment)
