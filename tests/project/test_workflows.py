"""The GitHub workflows: linted, and their scripts run here. Actions and the installers are not run."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from conftest import ROOT
from test_gather import Repo

from seqlab.core.files import write_tree
from seqlab.core.templates import template_files
from seqlab.release.handout import handout_files

TEMPLATES = ROOT / "autograder" / "seqlab" / "templates"
WORKFLOWS = {path.stem: path for top in (ROOT, *TEMPLATES.iterdir()) for path in top.glob(".github/workflows/*.yml")}
PATH = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])


def run_job(name, folder, temporary, **context):
    """Run each script as the runner would, until one fails. Returns its exit code, and the log."""
    (job,) = yaml.safe_load(WORKFLOWS[name].read_text())["jobs"].values()
    for installer in ("pip", "uv"):
        write_tree(temporary / "bin", {installer: f'#!/bin/sh\necho {installer} "$@"\n'.encode()})
        (temporary / "bin" / installer).chmod(0o755)
    env = {"PATH": f"{temporary / 'bin'}{os.pathsep}{PATH}", "GITHUB_ACTIONS": "true", "RUNNER_TEMP": str(temporary)}
    env |= {"GITHUB_WORKSPACE": str(folder), "GITHUB_STEP_SUMMARY": str(temporary / "summary.md")}
    log = ""
    for step in (step for step in job["steps"] if "run" in step):
        declared = job.get("env", {}) | step.get("env", {})
        values = {
            key: context.get(re.fullmatch(r"\$\{\{ \w+\.(\w+) }}", text)[1], "") for key, text in declared.items()
        }
        done = subprocess.run(
            ["bash", "-e", "-c", step["run"]], cwd=folder, env=env | values, capture_output=True, text=True
        )
        log += done.stdout + done.stderr
        if done.returncode:
            break
    return done.returncode, log


def test_actionlint_accepts_every_workflow():
    if not (actionlint := shutil.which("actionlint", path=PATH)):
        pytest.skip("actionlint is not installed; conda-forge has it")
    assert sorted(WORKFLOWS) == ["check", "grade", "test", "verify"]
    done = subprocess.run([actionlint, *WORKFLOWS.values()], env={"PATH": PATH}, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


@pytest.mark.parametrize("name", sorted(WORKFLOWS))
def test_least_permissions_and_nothing_pasted_into_a_script(name):
    workflow = yaml.safe_load(WORKFLOWS[name].read_text())
    assert workflow["permissions"] == {"contents": "read"}
    for job in workflow["jobs"].values():
        assert "secrets." not in str(job.get("env"))
        assert job["steps"][0]["with"] == {"persist-credentials": False}
        for step in job["steps"]:
            assert "${{" not in step.get("run", "")
            assert str(step).count("secrets.SEQLAB") == (name == "grade" and step.get("name") in ("Gather", "Grade"))


def test_the_projects_workflow_names_what_exists():
    text, makefile = WORKFLOWS["test"].read_text(), (ROOT / "Makefile").read_text()
    paths, targets = re.findall(r"\btests/[\w/.]+", text), re.findall(r"run: make (.*)", text)
    assert targets == ["test", "test-slow"]
    assert paths and all((ROOT / path).exists() for path in paths)
    assert all(f"\n{target}:" in makefile for target in targets)


def test_git_ignores_student_records_and_keeps_what_the_workflows_need(tmp_path):
    needed = [
        *template_files("course"),
        "seqlab.toml",
        "repositories.csv",
        "repositories-hw2.csv",
        "vendor/seqlab-2.whl",
    ]
    needed += ["assignments/hw/data/words.tsv", "solutions/hw/hidden/cases.csv", "solutions/hw/hidden/test_a.py"]
    private = ["roster.csv", "Roster.XLSX", "adjustments.csv", "adjustments.xlsx", "marks.tsv", "upload.csv", "old.xls"]
    private += ["submissions.zip", "class/s1/bio.py", "hw1/s1/result.json", "graded/hw1/report.html", "gradebook.db"]
    private += ["solutions/seed.txt", "solutions/hw/__pycache__/a.pyc", "upgrades/backup-1.zip"]
    write_tree(tmp_path, dict.fromkeys(needed + private, b"") | template_files("course"))
    subprocess.run(["git", "init", "--quiet"], cwd=tmp_path, check=True)
    command = ["git", "ls-files", "--others", "--exclude-per-directory=.gitignore"]
    assert sorted(subprocess.check_output(command, cwd=tmp_path, text=True).splitlines()) == sorted(needed)


def test_the_students_workflow(calendar, tmp_path):
    assignment, folder = calendar.assignment("calendar"), tmp_path / "repository"
    write_tree(folder, handout_files(assignment))
    assert (folder / ".github" / "workflows" / "check.yml").exists()
    (folder / "years.py").write_text("def is_leap(year):\n    return year % 4 == 1\n")
    code, log = run_job("check", folder, tmp_path)
    assert code == 1
    assert "::error title=is_leap%3A failed,file=years.py,line=2::" in log
    (folder / "years.py").write_text("def is_leap(year):\n    return year % 4 == 0\n")
    assert run_job("check", folder, tmp_path)[0] == 0
    assert 'failures="0"' in (folder / "junit.xml").read_text()
    assert re.search("2 of 2 points.*not your final grade.*Was 1900", (tmp_path / "summary.md").read_text(), re.DOTALL)


@pytest.mark.slow
def test_the_workflow_that_verifies(calendar, tmp_path):
    write_tree(calendar.root, {"vendor/seqlab-1.whl": b""})
    code, log = run_job("verify", calendar.root, tmp_path)
    assert code == 0, log
    assert "--torch-backend=cpu vendor/seqlab-1.whl" in log
    (calendar.root / "assignments" / "calendar" / "years.py").write_text("# Stale.\n")
    assert run_job("verify", calendar.root, tmp_path)[0] != 0


def test_the_workflow_that_grades(calendar, tmp_path):
    right = calendar.assignment("calendar").reference["years"]
    prying = "import os\ndef is_leap(year):\n    print('\\n::error::mine')\n    raise ValueError(dict(os.environ))\n"
    for student, on_time in [("right", right), ("prying", prying)]:
        repo = Repo(tmp_path / student)
        repo.commit({"years.py": on_time})
        repo.commit({"years.py": "late = 1\n" + right}, "2027-03-01T12:00:00Z")
    rows = "".join(f"{student},{tmp_path / student}\n" for student in ("right", "prying", "gone"))
    (calendar.root / "the list; $(false).csv").write_text(f"student,repository\n{rows}")
    context = {"assignment": "calendar", "list": "the list; $(false).csv", "deadline": "2027-02-02 12:00 UTC"}
    code, log = run_job("grade", calendar.root, tmp_path, **context)
    assert (code, "Set the secret SEQLAB_SEED" in log) == (2, True)
    code, log = run_job("grade", calendar.root, tmp_path, **context, SEQLAB_SEED="the-seed", SEQLAB_TOKEN="the-token")
    assert code == 0, log
    results = {path.parent.name: json.loads(path.read_text()) for path in tmp_path.glob("reports/*/result.json")}
    assert {student: (result["score"], result["status"]) for student, result in results.items()} == {
        "right": (10, "graded"),
        "prying": (0, "graded"),
        "gone": (0, "unreadable"),
    }
    assert not results["right"]["public_seed"]
    assert "ValueError" in json.dumps(results["prying"])
    kept = log + "".join(path.read_text() for path in (tmp_path / "reports").rglob("*") if path.is_file())
    assert "the-seed" not in kept and "the-token" not in kept
    assert re.search(r"(?ms)^::stop-commands::(\w+)$.*^::\1::$", log)


def test_the_first_handout_is_checked_without_torch(course, tmp_path):
    assignment = course.assignment("hw1_spans")
    solved = {f"{module}.py": text.encode() for module, text in assignment.reference.items()}
    write_tree(tmp_path / "handout", handout_files(assignment, hints="") | solved)
    write_tree(tmp_path / "trap", {"torch.py": f"open({str(tmp_path / 'imported')!r}, 'w')".encode()})
    env = {"PYTHONPATH": str(tmp_path / "trap")}
    subprocess.run([sys.executable, "-m", "seqcheck"], cwd=tmp_path / "handout", env=env, check=True)
    assert not (tmp_path / "imported").exists()
