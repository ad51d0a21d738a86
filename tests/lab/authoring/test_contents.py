"""`seqlab list`."""

import pytest
from platform_course import make_course
from typer.testing import CliRunner

from seqlab.cli import app
from seqlab.core.errors import UserError


def listed(*arguments):
    done = CliRunner().invoke(app, ["list", *map(str, arguments)], catch_exceptions=False)
    return [" ".join(line.split()) for line in done.output.splitlines()]


@pytest.mark.parametrize(
    ("tailoring", "expected"),
    [
        ("", ["is_leap code 10 on", "days_in code 5 on is_leap", "why written 3 on"]),
        ("points.is_leap = 7\nextra = ['days_in']", ["is_leap code 7 on", "days_in code 5 extra credit is_leap"]),
        ("give = ['is_leap']\nskip = ['why']", ["is_leap code 10 given", "why written 3 off"]),
        ("skip = ['is_leap']", ["is_leap code 10 off"]),  # It could not be released, which the list helps to mend.
        ("skip = true", ["dates: Dates (left out)", "days_in code 5 off is_leap"]),
    ],
)
def test_each_part_has_its_points_needs_and_state(tailoring, expected, tmp_path):
    make_course(tmp_path)
    (tmp_path / "seqlab.toml").write_text(f"format = 1\n[assignments.dates]\n{tailoring}\n")
    assert set(expected) <= set(listed("--course", tmp_path))


def test_outside_a_course_the_bundled_one_is_shown(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = listed("hw3_emissions")
    assert lines[lines.index("self_attention optional 8 off") + 1].startswith("Let each token")
    with pytest.raises(UserError, match="Did you mean 'hw3_emissions'"):
        listed("hw3")
