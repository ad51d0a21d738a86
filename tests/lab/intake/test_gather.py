"""`seqlab gather`, on local repositories."""

import base64
import json
import os
import shutil
import subprocess

import pytest
from economy import slow

from seqlab.core.errors import UserError
from seqlab.core.files import read_tree, write_tree
from seqlab.intake import limits
from seqlab.intake.gather import FILES, gather, read_listing
from seqlab.intake.limits import PAPERS

pytestmark = pytest.mark.skipif(shutil.which("git") is None, reason="git is not installed")
NOON = "2027-02-01T12:00:00Z"


class Repo:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        self.git("init", "--initial-branch=main")

    def git(self, *arguments, date=NOON, stdin=None):
        env = {"PATH": os.environ["PATH"], "GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date}
        command = ["git", "-c", "user.name=student", "-c", "user.email=student@example.org", *arguments]
        done = subprocess.run(
            command, cwd=self.folder, env=env, input=stdin, capture_output=True, text=True, check=True
        )
        return done.stdout.strip()

    def commit(self, files, date=NOON):
        write_tree(self.folder, {name: text.encode() for name, text in files.items()})
        self.git("add", "--all")
        self.git("commit", "--message=Work", date=date)
        return self.git("rev-parse", "HEAD")

    def commit_tree(self, tree):
        self.git("update-ref", "refs/heads/main", self.git("commit-tree", "-m", "Work", tree))


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*rows, deadline=None, ref=None):
        (tmp_path / "list.csv").write_text("\n".join(["student,repository,commit", *rows]))
        run.lines = gather(tmp_path / "list.csv", tmp_path / "class", deadline, ref)
        record = json.loads((tmp_path / "class" / ".submitted.json").read_text())
        assert record["format"] == 1
        return record["students"], {name: data.decode() for name, data in read_tree(tmp_path / "class").items()}

    return run


@pytest.mark.parametrize(
    ("deadline", "expected"),
    [
        (None, "late"),
        ("2027-02-01T12:00:29Z", "noon"),
        ("2027-02-01T07:00:30-05:00", "half a minute past"),
        ("2027-02-01 12:00 +00:00", "half a minute past"),
        ("2027-02-01 11:59 UTC", None),
    ],
)
def test_the_last_commit_up_to_the_deadline_is_taken(tmp_path, run, deadline, expected):
    repo = Repo(tmp_path / "r")
    dates = {"noon": NOON, "half a minute past": "2027-02-01T12:00:30Z", "late": "2027-02-01T12:01:00Z"}
    commits = {text: repo.commit({"hw/a.py": text}, date) for text, date in dates.items()}
    students, files = run("s,r", deadline=deadline)
    assert files == ({"s/hw/a.py": expected} if expected else {})
    problem = None if expected else "The repository has no commit from before the deadline."
    facts = {"submitted_at": dates.get(expected), "commit": commits.get(expected), "problem": problem, "flag": None}
    assert students == {"s": facts}


def test_a_deadline_without_a_zone_needs_the_courses(tmp_path, run):
    Repo(tmp_path / "r").commit({"a.py": "work"})
    with pytest.raises(UserError, match="no time zone"):
        run("s,r", deadline="2027-02-01 08:00")
    (tmp_path / "seqlab.toml").write_text('format = 1\ntimezone = "America/New_York"\n')
    assert run("s,r", deadline="2027-02-01 08:00")[1] == {"s/a.py": "work"}


def test_a_deadline_is_read_in_the_courses_order_of_day_and_month(tmp_path, run):
    Repo(tmp_path / "r").commit({"a.py": "work"})
    for order, files in [("day-month", {"s/a.py": "work"}), ("month-day", {})]:
        (tmp_path / "seqlab.toml").write_text(f'format = 1\ntimezone = "UTC"\ndate_order = "{order}"\n')
        assert run("s,r", deadline="01/02/2027 13:00")[1] == files


def test_a_branch_that_was_merged_late_is_late(tmp_path, run):
    repo = Repo(tmp_path / "r")
    repo.commit({"a.py": "main"}, "2027-01-30T12:00:00Z")
    repo.git("switch", "--create", "side")
    repo.commit({"a.py": "side"})
    repo.git("switch", "main")
    repo.git("merge", "--no-ff", "--message=Merge", "side", date="2027-02-05T12:00:00Z")
    assert run("s,r", deadline="2027-02-02 12:00 UTC")[1] == {"s/a.py": "main"}
    assert run("s,r", deadline="2027-02-02 12:00 UTC", ref="side")[1] == {"s/a.py": "side"}


def test_a_listed_commit_beats_the_deadline_and_a_tag_of_its_name(tmp_path, run):
    repo = Repo(tmp_path / "r")
    short = repo.commit({"a.py": "listed"})[:7]
    repo.commit({"a.py": "later"})
    repo.git("tag", short)
    assert run(f"s,r,{short.upper()}", deadline="2020-01-01 00:00 UTC")[1] == {"s/a.py": "listed"}


def test_bad_repositories_do_not_stop_the_rest(tmp_path, run):
    Repo(tmp_path / "r").commit({"a.py": "work"})
    Repo(tmp_path / "empty")
    rows = [
        "gone,gone",
        "empty,empty",
        "blank,",
        "no-such,r,abcdef12",
        "mangled,r,1.2E+10",
        "helper,ext::true",
        "good,r",
    ]
    students, files = run(*rows)
    assert files == {"good/a.py": "work"}
    causes = [
        "git could not read",
        "no commits",
        "No repository is listed",
        "no commit abcdef12",
        "not the id",
        "not allowed",
    ]
    for student, cause in zip(students.values(), causes):
        assert cause in student["problem"]
    assert "Gathered 1 of 7" in run.lines[-1]
    with pytest.raises(UserError, match="No repository could be fetched"):
        run("gone,gone")


def test_links_submodules_and_paths_that_escape_are_left_out(tmp_path, run):
    (tmp_path / "secret.py").write_text("secret")
    repo = Repo(tmp_path / "r")
    work, link = (
        repo.git("hash-object", "-w", "--stdin", stdin=text) for text in ("work", str(tmp_path / "secret.py"))
    )
    inner = repo.git("mktree", stdin=f"100644 blob {work}\tescaped.py\n")
    entries = [f"100644 blob {work}\ta.py", f"120000 blob {link}\tlink.py", f"160000 commit {'1' * 40}\tsub"]
    entries += [f"040000 tree {inner}\t{name}" for name in ("..", ".venv")]
    repo.commit_tree(repo.git("mktree", stdin="\n".join(entries)))
    assert run("s,r")[1] == {"s/a.py": "work"}
    assert "left out: 2" in run.lines[0]
    assert not list(tmp_path.rglob("escaped.py"))


def test_no_hook_runs(tmp_path, run, monkeypatch):
    Repo(tmp_path / "r").commit({"a.py": "work"})
    for name in ("post-checkout", "reference-transaction"):
        write_tree(tmp_path / "hooks", {name: f"#!/bin/sh\ntouch '{tmp_path}/ran'\n".encode()})
        (tmp_path / "hooks" / name).chmod(0o755)
    (tmp_path / "config").write_text(f"[core]\nhooksPath = {tmp_path}/hooks\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "config"))
    run("s,r")
    assert not (tmp_path / "ran").exists()
    subprocess.run(["git", "clone", "--quiet", "r", "control"], check=True)
    assert (tmp_path / "ran").exists()


@pytest.mark.parametrize(("count", "refused"), [(FILES, False), (FILES + 1, True)])
def test_the_number_of_files_is_limited(tmp_path, run, count, refused):
    repo = Repo(tmp_path / "r")
    blob = repo.git("hash-object", "-w", "--stdin", stdin="work")
    repo.commit_tree(repo.git("mktree", stdin="".join(f"100644 blob {blob}\t{n}.py\n" for n in range(count))))
    students, files = run("s,r")
    assert (bool(students["s"]["problem"]), len(files)) == (refused, 0 if refused else count)


@pytest.mark.parametrize("over", [slow(0), 1])
def test_the_size_of_the_files_is_limited(tmp_path, run, over):
    repo = Repo(tmp_path / "r")
    blob = repo.git("hash-object", "-w", "--stdin", stdin="#" * limits.MB)
    entries = [f"100644 blob {blob}\t{n}.py" for n in range(limits.ARCHIVE_BYTES // limits.MB)]
    last = repo.git("hash-object", "-w", "--stdin", stdin="#" * over)
    repo.commit_tree(repo.git("mktree", stdin="\n".join([*entries, f"100644 blob {last}\tlast.py"])))
    students, files = run("s,r")
    assert (bool(students["s"]["problem"]), sum(map(len, files.values()))) == (
        over,
        0 if over else limits.ARCHIVE_BYTES,
    )


@pytest.mark.parametrize("over", [slow(0), 1])
def test_the_list_of_files_is_limited(tmp_path, run, over):
    repo = Repo(tmp_path / "r")
    entry = f"100644 blob {repo.git('hash-object', '-w', '--stdin', stdin='')}       0\t"
    length = 1024 - len(entry) - 1  # With its closing byte, each line of git's list is a kilobyte.
    names = [str(n).zfill(length + over * (n == 0)) for n in range(limits.ARCHIVE_INDEX_BYTES // 1024)]
    repo.commit_tree(repo.git("mktree", stdin="\n".join(entry.replace("       0", "") + name for name in names)))
    assert run("s,r")[0]["s"]["problem"] == ("The commit lists too many files." if over else None)


def test_a_tree_that_repeats_itself_is_refused(tmp_path, run):
    repo = Repo(tmp_path / "r")
    entry = f"100644 blob {repo.git('hash-object', '-w', '--stdin', stdin='')}"
    for _ in range(5):  # 100,000 paths of 500 characters.
        tree = repo.git("mktree", stdin="".join(f"{entry}\t{str(n) * 100}\n" for n in range(10)))
        entry = f"040000 tree {tree}"
    repo.commit_tree(tree)
    assert run("s,r")[0]["s"]["problem"] == "The commit lists too many files."


def test_the_token_is_offered_to_one_host_and_kept_nowhere(tmp_path, run, monkeypatch):
    Repo(tmp_path / "r").commit({"a.py": "work"})
    real, token = shutil.which("git"), "not-a-real-token"
    encoded = base64.b64encode(f"x-access-token:{token}".encode()).decode()
    # Asking git's configuration about an address contacts nothing.
    script = f"""#!/bin/sh
        echo "$@" >> '{tmp_path}/arguments'
        [ "$1" = clone ] && for host in git.test git.test.other.test other.test; do
            echo "$host $('{real}' config --get-urlmatch http.extraHeader https://$host/a/b)" >> '{tmp_path}/headers'
        done
        exec '{real}' "$@"
    """
    write_tree(tmp_path / "bin", {"git": script.encode()})
    (tmp_path / "bin" / "git").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("GITHUB_SERVER_URL", "https://git.test")
    monkeypatch.setenv("SEQLAB_TOKEN", token)
    kept = repr([run("s,r", "gone,gone"), run.lines, (tmp_path / "arguments").read_text()])
    assert token not in kept and encoded not in kept
    headers = {line.strip() for line in (tmp_path / "headers").read_text().splitlines()}
    assert headers == {f"git.test Authorization: Basic {encoded}", "git.test.other.test", "other.test"}


def test_a_git_that_hangs_is_stopped(tmp_path, run, monkeypatch):
    write_tree(tmp_path / "bin", {"git": b"#!/bin/sh\nsleep 30\necho done"})
    (tmp_path / "bin" / "git").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr("seqlab.intake.gather.SECONDS", 0.3)
    with pytest.raises(UserError, match="it was stopped"):
        run("s,r")


def test_gathering_again_replaces_only_what_it_wrote(tmp_path, run):
    repo = Repo(tmp_path / "r")
    repo.commit({"old.py": "old"})
    before, _ = run("kept,r", "dropped,r", "unreachable,r", "rewritten,r")
    (repo.folder / "old.py").unlink()
    repo.commit({"new.py": "new"})
    (tmp_path / "class" / "notes.txt").write_text("notes")
    students, files = run("kept,r", "unreachable,gone", "rewritten,r,abcdef")
    assert files == {"kept/new.py": "new", "notes.txt": "notes", "unreachable/old.py": "old", "rewritten/old.py": "old"}
    for student in ("unreachable", "rewritten"):
        assert "from an earlier gather" in students[student]["flag"]
        assert students[student] | {"flag": None} == before[student]
    assert not run("kept,r", "unreachable,r")[0]["unreachable"]["flag"]
    (tmp_path / "class" / ".submitted.json").unlink()
    with pytest.raises(UserError, match="Choose another folder"):
        run("kept,r")


def test_the_list_reads_as_a_spreadsheet_saves_it(tmp_path):
    text = "\ufeffHomework 1;;\r\n\r\nRepository URL;Student ID;Notes\r\ngit@git.test:a/b.git; ../s1 ;x\r\n;;\r\n"
    (tmp_path / "list.csv").write_bytes(text.encode())
    assert [(row.student, row.address) for row in read_listing(tmp_path / "list.csv")] == [
        ("_._s1", "git@git.test:a/b.git")
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("s,r", "needs a header row"),
        ("student,repository,Commit to grade\ns,r,abcd", "head it 'commit'"),
        ("student,repository", "lists no students"),
        ("student,repository\ns,r\nS,q", "line 3: 'S' is on line 2 too"),
        ("student,repository\n,r", "line 2: there is no student"),
        ("student,repository\ns,https://word@git.test/r", "take the login out"),
    ],
)
def test_a_bad_list_is_explained(tmp_path, text, message):
    (tmp_path / "list.csv").write_text(text)
    with pytest.raises(UserError, match=message):
        read_listing(tmp_path / "list.csv")


def test_packages_and_the_shallowest_pdfs_are_taken(tmp_path, run):
    work = {"a.py": "", "helpers/__init__.py": "", "helpers/deep/util.py": "", "write-up.pdf": ""}
    figures = [f"figures/{number}.pdf" for number in range(PAPERS)]
    Repo(tmp_path / "r").commit(work | dict.fromkeys(figures, ""))
    assert run("s,r")[1].keys() == {f"s/{name}" for name in [*work, *figures[:-1]]}
