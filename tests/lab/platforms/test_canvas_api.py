"""Fetching from Canvas and posting to it, against a loopback server."""

import logging
import traceback
from datetime import UTC, datetime

import pytest
from canvas_server import TOKEN, running_canvas
from term_samples import LATE, RIGHT, WRONG, Staff, result, write

from seqlab.core.errors import UserError
from seqlab.core.result import read_result
from seqlab.intake.entries import scan
from seqlab.marks.graded import Graded
from seqlab.marks.record import Record
from seqlab.platforms.canvas import client
from seqlab.platforms.canvas.fetch import fetch
from seqlab.platforms.canvas.post import Post
from seqlab.platforms.grades import SendOptions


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


def post(canvas, graded, **options):
    planned = Post(canvas.client, graded, SendOptions(**options))
    return "\n".join([*planned.preview(), planned.send()])


def posted(canvas):
    return [(s["score"], [c["pages"] for c in s["submission_comments"]]) for s in canvas.students.values()]


ONCE = [(0, [["page of 101"]]), (1, [["page of 102"]]), (2, [["page of 103"]])]


def test_from_fetch_to_post_as_a_user_would(canvas, calendar, monkeypatch, tmp_path):
    staff = Staff(calendar, monkeypatch, LATE)
    canvas.add(102, {"years.py": RIGHT}, submitted_at="2027-03-14T12:00:00Z")
    canvas.add(103)
    pair = {"id": 5, "name": "Pair"}
    canvas.students[102]["group"] = pair
    canvas.students[101] |= {"submitted_at": "2027-03-14T12:00:00Z", "cached_due_date": "2027-03-16T03:59:59Z"}
    canvas.students[101]["group"] = pair
    staff(f"canvas fetch {canvas.address} --out ../class")
    staff("grade calendar ../class --out ../out")
    assert "(102): no grade -> 9" in staff(f"canvas post ../out {canvas.address}")
    assert {method for _, method, _ in canvas.requests} == {"GET"}
    assert "Sent 2 of 2." in staff(f"canvas post ../out {canvas.address} --yes")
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
    assert "N101, Student (101) has 7 for 0" in post(canvas, graded)
    assert [(score, len(comments)) for score, comments in posted(canvas)] == [(7, 1), (5, 2), (2, 2)]
    assert canvas.students[103]["excused"]
    graded.record.sent, graded.results[0].total, graded.results[1].total = [], 3, 6  # As on another machine.
    post(canvas, graded)
    assert [score for score, _ in posted(canvas)] == [7, 6, 2]
    post(canvas, graded, overwrite=True)
    assert [score for score, _ in posted(canvas)] == [3, 6, 2]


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


def test_each_member_of_a_group_gets_their_own_page(canvas, graded):
    canvas.assignment["group_category_id"], canvas.groups = 3, {5: [101, 102, 103]}
    graded.results[0].total, graded.results[0].excused, graded.results[1].total = None, True, 2
    post(canvas, graded)
    assert posted(canvas) == [(None, ONCE[0][1]), (2, ONCE[1][1]), ONCE[2]]


@pytest.mark.parametrize("has_result", [True, False])
def test_a_group_is_taken_as_it_is_today(canvas, graded, has_result):
    canvas.assignment["group_category_id"], canvas.groups = 3, {5: [101, 102]}
    canvas.students[101]["group"] = canvas.students[103]["group"] = {"id": 5}
    graded.results[1:2] = graded.results[1:2] * has_result
    assert "totals differ" in post(canvas, graded)
    assert posted(canvas) == [(None, []), (None, []), ONCE[2]]


def test_partners_with_the_same_files_share_the_one_result(canvas, graded):
    canvas.assignment["group_category_id"], canvas.groups = 3, {5: [102, 103]}
    canvas.students[102]["attachments"] = canvas.students[103]["attachments"]
    del graded.results[1]
    post(canvas, graded)
    assert posted(canvas) == [ONCE[0], (2, []), ONCE[2]]


def test_a_grade_that_reached_someone_else_stops_the_post(canvas, graded):
    canvas.assignment["group_category_id"], canvas.groups, canvas.lists_groups = 3, {5: [101, 102]}, False
    canvas.students[102]["score"] = 1
    with pytest.raises(UserError, match=r"grade of 0 to N102, Student \(102\), who had 1"):
        post(canvas, graded)
    assert posted(canvas) == [(0, []), (0, []), (None, [])]


def test_a_comment_goes_under_the_attempt_that_was_graded(canvas, graded):
    for user in (101, 101, 102, 102):
        canvas.add(user, {"years.py": RIGHT})
    graded.results[0].uploads = ["s_101_9003_years.py"]
    assert "earlier hand-in than the one in Canvas: N101" in post(canvas, graded)
    assert [s["submission_comments"][0]["attempt"] for s in canvas.students.values()] == [2, 3, 1]


def test_the_preview_says_who_sees_a_change_at_once(canvas, graded):
    canvas.assignment["post_manually"] = True
    assert "none of this until" in Post(canvas.client, graded).preview()[-1]
    canvas.students[102]["posted_at"] = "2027-03-20T12:00:00Z"
    assert Post(canvas.client, graded).preview()[-1].endswith("grades are posted: N102, Student (102).")


def test_lateness_is_as_staff_left_it_in_canvas(canvas, calendar, monkeypatch):
    staff = Staff(calendar, monkeypatch, LATE)
    late = {"submitted_at": "2027-03-16T12:00:00Z", "cached_due_date": "2027-03-14T04:59:59Z", "seconds_late": 198001}
    statuses = [
        (None, 198001, "7"),
        ("none", 198001, "10"),
        ("extended", 198001, "10"),
        ("late", 80000, "9"),
        ("late", 0, "10"),
    ]
    for user, (status, seconds, _) in enumerate(statuses, 101):
        canvas.add(user, {"years.py": RIGHT}, **late | {"late_policy_status": status, "seconds_late": seconds})
    canvas.add(106, {"years.py": RIGHT}, custom_grade_status_id="4", **late)
    canvas.add(107, {"years.py": RIGHT})
    canvas.students[107]["user"] = {"name": "Test Student"}
    fetch(canvas.client, staff.root / "class")
    staff("grade calendar class")
    assert list(staff.totals().values()) == [total for *_, total in statuses] + ["10"]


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
