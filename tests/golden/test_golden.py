"""The golden corpus: what the grader makes of wrong, unfinished and odd hand-ins. All of them are synthetic.

`answers/HW/NAME.py` are the hand-ins, in the form that benchmarks/sample_answers.py reads. `HW.yaml` holds, for each,
the exercises that are not at full marks. It records what the grader does, right or not. After a change to the grader,
run `make golden` and read the diff. `make golden K=viterbi` rewrites only the answers with that word in their name.
"""

import re
from pathlib import Path

import pytest
import yaml
from sample_answers import Answer, read_answers

from seqlab.grading.grader import Grader

HERE = Path(__file__).parent
ANSWERS = read_answers([HERE / "answers"])
QUICK = {"decode_inclusive_end", "accuracy_misspelt", "encode_merge_markers"}


@pytest.fixture(scope="module")
def grader_of(course):
    """Keeps the latest assignment's grader warm."""
    warm = {}

    def close():
        while warm:
            warm.popitem()[1].__exit__()

    def grader_of(name):
        if name not in warm:
            close()
            warm[name] = Grader.for_own_code(course.assignment(name)).__enter__()
        return warm[name]

    yield grader_of
    close()


def summarise(answer, hand_in, result):
    """Lines are counted as in the answer's own file, so that an edit of the reference module moves nothing."""

    def own_number(line):
        return line - hand_in.offset if 0 < line - hand_in.offset <= len(answer.lines) else None

    def renumbered(text):
        return re.sub(r"(?<=\b[Ll]ine )\d+", lambda number: str(own_number(int(number[0])) or "?"), text)

    def quoted(file, line):
        if file == f"{answer.module}.py" and (number := own_number(line)):
            return f"{number} | {answer.lines[number - 1].strip()}"
        return f"elsewhere in {file} | {hand_in.texts[file.removesuffix('.py')].splitlines()[line - 1].strip()}"

    summary = {}
    for exercise in result["exercises"]:
        if exercise["score"] < exercise["max_score"]:
            location = exercise["location"]
            entry = {
                "score": f"{round(exercise['score'], 2):g} of {exercise['max_score']:g}",
                "status": exercise["status"],
                "summary": renumbered(exercise["summary"]),
                "hint": renumbered(exercise["hint"] or ""),
                "lines": location and [quoted(location["file"], line) for line in location["lines"]],
            }
            summary[exercise["name"]] = {key: value for key, value in entry.items() if value}
    return summary or "full marks"


def read_expected(assignment):
    path = HERE / f"{assignment}.yaml"
    return yaml.safe_load(path.read_text("utf-8")) if path.exists() else {}


def write_expected(answer, summary):
    entries = read_expected(answer.assignment) | {answer.name: summary}
    names = [other.name for other in ANSWERS if other.assignment == answer.assignment and other.name in entries]
    texts = [yaml.safe_dump({name: entries[name]}, sort_keys=False, allow_unicode=True, width=110) for name in names]
    (HERE / f"{answer.assignment}.yaml").write_text("\n".join(texts), "utf-8")


def as_case(answer):
    marks = [] if answer.name in QUICK else [pytest.mark.slow]
    return pytest.param(answer, id=f"{answer.assignment}/{answer.name}", marks=marks)


@pytest.mark.parametrize("answer", [as_case(answer) for answer in ANSWERS])
def test_the_grader_says_what_is_recorded(answer, grader_of, request):
    grader = grader_of(answer.assignment)
    hand_in = answer.hand_in(grader.assignment)
    summary = summarise(answer, hand_in, grader.grade(hand_in.submission).model_dump(mode="json"))
    if request.config.getoption("--rewrite-golden"):
        write_expected(answer, summary)
    assert summary == read_expected(answer.assignment).get(answer.name), "If the change is meant, run `make golden`."
    assert (summary == "full marks") == (answer.labels["kind"] == "right")


def hand_in_of(code, course, tmp_path):
    path = tmp_path / "answer.py"
    path.write_text(f"# module=encoder.py exercise=TinyBertNER bug=it is x=1\n{code}")
    hand_in = Answer.read(path).hand_in(course.assignment("hw3_emissions"))
    text = hand_in.texts["encoder"]
    return text, [text.splitlines()[line - 1] for line in sorted(hand_in.faulty)]


def test_an_answer_replaces_its_definitions_although_it_does_not_parse(course, tmp_path):
    code = "class EmissionHead:\n    sign = '#'  # Mine.\n\nclass TinyBertNER(  # BUG\n"
    text, faulty = hand_in_of(code, course, tmp_path)
    assert faulty == ["class TinyBertNER("]
    assert "sign = '#'\n" in text and "POSITIONS = 128" in text
    assert "nn.Module" not in text and "BUG" not in text and "x=1" not in text


def test_an_answer_that_extends_the_right_class_follows_it(course, tmp_path):
    text, faulty = hand_in_of("class TinyBertNER(TinyBertNER):\n    pos = None  # BUG\n", course, tmp_path)
    assert faulty == ["    pos = None"]
    assert text.index("class TinyBertNER(nn.Module)") < text.index("class TinyBertNER(TinyBertNER)")
