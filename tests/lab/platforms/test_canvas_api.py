"""Fetching from Canvas and posting to it, against a loopback server."""

import logging
import traceback
from datetime import UTC, datetime

import pytest
from canvas_server import TOKEN, running_canvas
from term_samples import LATE, RIGHT, WRONG, result, with_question, write

from seqlab.core.errors import UserError
from seqlab.core.result import read_result
from seqlab.intake.entries import scan
from seqlab.marks.graded import Graded
from seqlab.marks.record import Record
from seqlab.platforms.canvas import client
from seqlab.platforms.canvas.fetch import fetch
from seqlab.platforms.canvas.post import plan, send


@pytest.fixture
def canvas(monkeypatch):
    monkeypatch.setenv(client.TOKEN_VARIABLE, TOKEN)
    with running_canvas() as running:
        for user in (101, 102, 103):
            running.add(user, {"years.py": RIGHT})
        running.client = client.Client(running.address)
        yield running
        assert not any(has_token for where, _, has_token in running.requests if where == "store")


@pytest.fixture
def graded(tmp_path):
    write(tmp_path, {f"s{user}/feedback.html": f"page of {user}" for user in (101, 102, 103)})
    results = [result(f"s{n}", ids={"canvas": str(n)}, total=n - 101.0, max_total=15) for n in (101, 102, 103)]
    return Graded(tmp_path, Record(assignment="calendar"), results=results)


def post(canvas, graded):
    planned = plan(canvas.client, graded)
    return "\n".join([*planned.lines, send(canvas.client, planned.changes)])


def posted(canvas):
    return [(s["score"], [c["pages"] for c in s["submission_comments"]]) for s in canvas.students.values()]


ONCE = [(0, [["page of 101"]]), (1, [["page of 102"]]), (2, [["page of 103"]])]


def test_from_fetch_to_post_as_a_user_would(canvas, calendar, seqlab, tmp_path):
    with_question(calendar, LATE)
    canvas.add(102, {"years.py": RIGHT}, submitted_at="2027-03-14T12:00:00Z")
    canvas.add(103)
    pair = {"id": 5, "name": "Pair"}
    canvas.students[102]["group"] = pair
    canvas.students[101] |= {"submitted_at": "2027-03-14T12:00:00Z", "cached_due_date": "2027-03-16T03:59:59Z"}
    canvas.students[101]["group"] = pair
    commands = [
        ("canvas", "fetch", canvas.address, "--out", tmp_path / "class"),
        ("grade", "calendar", tmp_path / "class", "--out", tmp_path / "out", "--jobs", 1),
        ("canvas", "post", tmp_path / "out", canvas.address),
    ]
    runs = [seqlab(*command, cwd=calendar.root) for command in commands]
    assert [run.returncode for run in runs] == [0, 0, 0], [run.stderr for run in runs]
    assert "(102): no grade -> 9" in runs[-1].stdout
    assert {method for _, method, _ in canvas.requests} == {"GET"}
    assert "Sent 2 of 2." in seqlab(*commands[-1], "--yes").stdout
    assert [score for score, _ in posted(canvas)] == [10, 9, None]
    assert posted(canvas)[1][1] == [[(tmp_path / "out/n102student_102/feedback.html").read_text()]]
    assert read_result(tmp_path / "out/n101student_101/result.json").group == "Pair (5)"
    assert not any(TOKEN.encode() in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())


def test_a_fetch_resumes_and_follows_a_new_hand_in(canvas, calendar, tmp_path):
    out, assignment = tmp_path / "class", calendar.assignment("calendar")
    canvas.interfere = lambda _, path: (500, {}, b"") if path == "/9001" else None
    with pytest.raises(UserError, match="again"):
        fetch(canvas.client, out)
    with pytest.raises(UserError, match="partly fetched"):
        scan(out, assignment)
    canvas.interfere = lambda _, path: (404, {}, b"") if path == "/9002" else None
    assert "Downloaded 1 new file " in fetch(canvas.client, out)[0]
    pair = {"id": 5, "name": "Pair"}
    canvas.add(101, {"../years-1.py": WRONG}, cached_due_date="2027-03-16T03:59:59Z", group=pair)
    canvas.students[102]["group"] = pair
    fetch(canvas.client, out)
    first, second, third = (entry.read() for entry in scan(out, assignment))
    assert (first.modules["years"].text, first.due) == (WRONG, datetime(2027, 3, 16, 3, 59, tzinfo=UTC))
    assert [first.group, second.group, third.group] == ["Pair (5)", "Pair (5)", None]
    assert "was not fetched" in third.flags[0]
    with pytest.raises(UserError, match="did not write"):
        fetch(canvas.client, tmp_path)


@pytest.mark.parametrize("upload_status", [201, 302])
def test_only_what_has_changed_is_sent_again(canvas, graded, upload_status):
    canvas.upload_status = upload_status
    post(canvas, graded)
    assert "0 to send, and 3 sent before" in post(canvas, graded)
    assert posted(canvas) == ONCE
    canvas.students[101]["score"], graded.results[1].total, graded.results[2].excused = 7, 5, True
    graded.results[2].total = None
    assert "changed in Canvas after it was sent: N101" in post(canvas, graded)
    assert [(score, len(comments)) for score, comments in posted(canvas)] == [(7, 1), (5, 2), (2, 2)]
    assert canvas.students[103]["excused"]


def test_a_lost_answer_does_not_post_twice(canvas, graded):
    canvas.lose_answer_for = 102
    with pytest.raises(UserError, match="Sent 1 of 3"):
        post(canvas, graded)
    assert "Sent 1 of 1" in post(canvas, graded)
    assert posted(canvas) == ONCE


def test_one_refusal_does_not_stop_the_rest_or_show_the_token(canvas, graded, caplog):
    caplog.set_level(logging.DEBUG, "urllib3")
    canvas.interfere = lambda method, path: (403, {}, {"got": TOKEN}) if path.endswith("/101") else None
    with pytest.raises(UserError, match="Sent 2 of 3") as caught:
        post(canvas, graded)
    assert TOKEN not in "".join(traceback.format_exception(caught.value)) + caplog.text


def test_it_waits_when_throttled(canvas, graded, monkeypatch):
    waits, refusals = (
        [],
        [(429, {}, b""), (403, {}, b"403 Forbidden (Rate Limit Exceeded)"), (429, {"Retry-After": "9"}, b"")],
    )
    monkeypatch.setattr(client.time, "sleep", waits.append)
    canvas.interfere = lambda method, _: refusals.pop(0) if refusals and method == "PUT" else None
    post(canvas, graded)
    assert (waits, posted(canvas)) == ([1, 2, 9], ONCE)
    canvas.interfere = lambda *_: (429, {}, b"")
    with pytest.raises(UserError, match="still throttling"):
        post(canvas, graded)


def test_a_group_with_one_grade_and_two_totals_is_left(canvas, graded):
    canvas.assignment["group_category_id"] = 3
    canvas.students[101]["group"] = canvas.students[102]["group"] = {"id": 5}
    assert "totals differ" in post(canvas, graded)
    assert posted(canvas) == [(None, []), (None, []), ONCE[2]]


def test_what_stops_a_post_before_it_starts(canvas, graded, monkeypatch):
    def refused(message):
        with pytest.raises(UserError, match=message):
            post(canvas, graded)

    graded.results[0].uploads = ["s_101_555_years.py"]
    refused("Check the address")
    canvas.next_host = canvas.store
    refused("leads elsewhere")
    canvas.assignment["published"] = False
    refused("not published")
    monkeypatch.setenv(client.TOKEN_VARIABLE, "expired")
    canvas.client = client.Client(canvas.address)
    refused("does not accept the token")
    assert {request[:2] for request in canvas.requests} == {("api", "GET")}
    monkeypatch.setenv(client.TOKEN_VARIABLE, "two\nlines")
    with pytest.raises(UserError, match="access token"):
        client.Client(canvas.address)
    with pytest.raises(UserError, match="assignment's page"):
        client.Client(f"{canvas.host}/courses/12")
