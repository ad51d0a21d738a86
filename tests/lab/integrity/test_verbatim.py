import re

import pytest

from seqlab.course.mistakes import read_alternatives
from seqlab.course.stubs import definition
from seqlab.intake.submission import Submission
from seqlab.integrity.definitions import comments_of, without_comments
from seqlab.integrity.verbatim import verbatim_flags


def flags(assignment, texts):
    return " ".join(verbatim_flags(assignment, Submission.of_texts("s", texts)))


@pytest.mark.parametrize("name", ["hw1_spans", "hw2_hmm", "hw3_emissions", "hw4_crf", "hw5_ner"])
def test_the_reference_is_flagged_and_no_other_solution_is(course, name):
    assignment = course.assignment(name)
    assert "markers" in flags(assignment, assignment.reference)
    bare = {module: without_comments(text).replace("\n", "\r\n") for module, text in assignment.reference.items()}
    assert re.fullmatch(r"The hand-in has the reference's code for [\w, ]+, to the letter\.", flags(assignment, bare))
    earlier = {module: assignment.reference[module] for module in assignment.manifest.earlier}
    for texts in [assignment.stubs | earlier, *read_alternatives(assignment).values()]:
        assert flags(assignment, texts) == ""


def test_the_natural_answer_to_a_short_exercise_is_not_flagged(course):
    assignment = course.assignment("hw1_spans")
    short = [definition(assignment.reference["bio"], name) for name in ("label_list", "is_valid_transition")]
    texts = {"bio": without_comments("\n".join(short)), "concepts": without_comments(assignment.reference["concepts"])}
    assert flags(assignment, texts) == ""


def test_a_long_comment_is_flagged_without_its_code(course):
    assignment = course.assignment("hw4_crf")
    secret = [text for _, text in comments_of(assignment.reference["crf"]) if text not in assignment.stubs["crf"]]
    longest = max(secret, key=len)
    assert "1 of the reference's comments" in flags(assignment, {"crf": f"def broken(:\n#{longest}\n"})
