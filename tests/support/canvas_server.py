"""Canvas's API for one assignment, and its file store, on two loopback ports. It grades as Canvas's source does."""

import email
import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

TOKEN = "7~made-up-for-these-tests"
API = "/api/v1/courses/12/assignments/34"


class Canvas:
    def __init__(self):
        self.assignment = {"name": "Calendars", "points_possible": 15}
        self.students, self.files, self.requests = {}, {}, []
        self.groups, self.lists_groups = (
            {},
            True,
        )  # Today's members, by group. A submission keeps the group it last had.
        self.interfere = lambda method, path: None  # It may give an answer in place of the right one.
        self.lose_answer_for, self.upload_status, self.next_host = None, 201, None

    def add(self, user, files=(), **fields):
        attachments = []
        for name, content in dict(files).items():
            self.files[number := 9000 + len(self.files)] = content.encode()
            url = f"{self.host}/files/{number}/download"
            attachments.append({"id": number, "display_name": name, "size": len(content), "url": url})
        person = {"name": f"Student N{user}", "sortable_name": f"N{user}, Student"}
        time = "2027-03-13T12:00:00Z" if files else None
        known = {"user": person, "attachments": attachments, "submitted_at": time, "submission_comments": []}
        attempt = self.students.get(user, {}).get("attempt", 0) + 1 if files else None
        history = (
            [{key: self.students[user][key] for key in ("attempt", "attachments")}] if user in self.students else []
        )
        known |= {"attempt": attempt, "submission_history": history, "posted_at": None}
        self.students[user] = {"user_id": user, "score": None} | known | fields

    def answer(self, method, url, headers, body):
        path, query = urlsplit(url).path, parse_qs(urlsplit(url).query)
        if headers["Authorization"] != f"Bearer {TOKEN}":
            return 401, {"WWW-Authenticate": "Bearer"}, {"errors": []}
        if path == API:
            return 200, {}, self.assignment
        if path == f"{API}/submissions":
            page = int(query.get("page", [0])[0])
            hidden = {"user", "group", "submission_comments"} - set(query["include[]"])
            rows = [{k: v for k, v in row.items() if k not in hidden} for row in self.students.values()]
            link = f'<{self.next_host or self.host}{url.partition("&page=")[0]}&page={page + 1}>; rel="next"'
            return 200, {"link": link} if rows[2 * page + 2 :] else {}, rows[2 * page : 2 * page + 2]
        if path.startswith("/api/v1/group") and not self.lists_groups:
            return 403, {}, {}
        if path == f"/api/v1/group_categories/{self.assignment.get('group_category_id')}/groups":
            return 200, {}, [{"id": group} for group in self.groups]
        if match := re.fullmatch(r"/api/v1/groups/(\d+)/users", path):
            return 200, {}, [{"id": user} for user in self.groups[int(match[1])]]
        if match := re.fullmatch(r"/files/(\d+)/download", path):
            return 302, {"Location": f"{self.store}/{match[1]}"}, b""
        if match := re.fullmatch(r"/api/v1/files/(\d+)/create_success", path):
            return 200, {}, {"id": int(match[1])}
        if method == "POST" and path.endswith("/comments/files"):
            return 200, {}, {"upload_url": f"{self.store}/upload", "upload_params": {"key": "signed"}}
        if method == "PUT":
            return self.update(self.students[int(path.rpartition("/")[2])], parse_qs(body.decode()))
        return 404, {}, {}

    def update(self, student, form):
        """A grade goes to today's group, and a comment beside it to the member with the lowest id."""
        graded = [student]
        if "submission[excuse]" in form:
            student["excused"] = True
        elif "submission[posted_grade]" in form:
            graded = self.graded_with(student)
            for member in graded:
                member["score"] = float(form["submission[posted_grade]"][0])
        assert "comment[group_comment]" not in form
        if "comment[text_comment]" in form:
            pages = [self.files[int(number)].decode() for number in form.get("comment[file_ids][]", [])]
            comment = {"id": len(self.requests), "author_id": 1, "comment": form["comment[text_comment]"][0]}
            attempt = int(form.get("comment[attempt]", [1])[0])
            graded[0]["submission_comments"].append(comment | {"pages": pages, "attempt": attempt})
        for member in graded if not self.assignment.get("post_manually") else []:
            member["posted_at"] = "2027-03-20T12:00:00Z"
        return (
            None if student["user_id"] == self.lose_answer_for else (200, {}, graded[0] | {"all_submissions": graded})
        )

    def graded_with(self, student):
        as_one = "group_category_id" in self.assignment and not self.assignment.get("grade_group_students_individually")
        users = next((users for users in self.groups.values() if as_one and student["user_id"] in users), [])
        return [self.students[user] for user in sorted(users) if not self.students[user].get("excused")] or [student]

    def answer_as_store(self, method, url, headers, body):
        if method == "GET":
            return (200, {}, self.files[int(url[1:])]) if int(url[1:]) in self.files else (404, {}, b"")
        key, file = email.message_from_bytes(
            f"Content-Type: {headers['Content-Type']}\n\n".encode() + body
        ).get_payload()
        assert key.get_payload() == "signed"
        self.files[number := 20000 + len(self.files)] = file.get_payload(decode=True)
        return self.upload_status, {"Location": f"{self.host}/api/v1/files/{number}/create_success"}, b""


@contextmanager
def serving(canvas, where, answer):
    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            body = self.rfile.read(int(self.headers["Content-Length"] or 0))
            canvas.requests.append((where, self.command, TOKEN in f"{self.headers}{self.path}{body}"))
            if found := canvas.interfere(self.command, self.path) or answer(
                self.command, self.path, self.headers, body
            ):
                status, headers, content = found
                self.send_response(status)
                for name, value in headers.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(content if isinstance(content, bytes) else json.dumps(content).encode())

        do_GET = do_POST = do_PUT = respond

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@contextmanager
def running_canvas():
    canvas = Canvas()
    with (
        serving(canvas, "api", canvas.answer) as canvas.host,
        serving(canvas, "store", canvas.answer_as_store) as canvas.store,
    ):
        canvas.address = f"{canvas.host}/courses/12/assignments/34"
        yield canvas
