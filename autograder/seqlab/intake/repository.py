"""Reading one commit of a student's git repository. Nothing is checked out, so no hook, filter or link is followed."""

import base64
import os
import re
import subprocess
import tempfile
import threading
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import psutil

from seqlab.intake import limits
from seqlab.intake.files import DOCUMENT, PICTURE

TOKEN_VARIABLE = "SEQLAB_TOKEN"
SECONDS = 300  # For each git command.
FILES = 2_000
_WORK = (".py", ".ipynb", ".md", ".txt", ".zip")
_KEPT_VARIABLES = ("GIT_SSH", "GIT_SSL", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM")


class Unusable(Exception):
    """Why a repository gives no hand-in. The text is fit for the student to read."""


@dataclass(frozen=True)
class Repository:
    folder: Path  # A bare clone.

    def clone(self, address: str) -> None:
        self._git("clone", "--bare", "--quiet", "--no-local", "--template=", "--", address, str(self.folder))

    def exact(self, prefix: str) -> str:
        """The commit with this id. A branch or tag that is named like the id is never taken for it."""
        if not re.fullmatch(r"[0-9a-fA-F]{4,64}", prefix):
            raise Unusable(f"'{prefix}' is not the id of a commit.")
        objects = self._git("rev-parse", f"--disambiguate={prefix.lower()}").decode().split()
        commits = [name for name in objects if self._git("cat-file", "-t", name).strip() == b"commit"]
        if len(commits) != 1:
            raise Unusable(f"The repository has {'more than one' if commits else 'no'} commit {prefix}.")
        return commits[0]

    def latest(self, ref: str | None, deadline: datetime | None) -> str:
        """The last commit of a branch up to the deadline. Work on another branch counts from when it was merged."""
        try:
            tip = self._git("rev-parse", "--verify", "--end-of-options", f"{ref or 'HEAD'}^{{commit}}").decode().strip()
        except Unusable:
            raise Unusable(f"The repository has no {f'branch, tag or commit {ref}' if ref else 'commits'}.") from None
        before = [f"--min-age={int(deadline.timestamp())}"] if deadline else []
        if commit := self._git("rev-list", "-1", "--first-parent", *before, tip).decode().strip():
            return commit
        raise Unusable("The repository has no commit from before the deadline.")

    def date(self, commit: str) -> datetime:
        try:
            return datetime.fromtimestamp(int(self._git("rev-list", "-1", "--timestamp", commit).split()[0]), UTC)
        except (ValueError, OverflowError, OSError):
            raise Unusable(f"Commit {commit} has an impossible date.") from None

    def files(self, commit: str) -> tuple[dict[str, bytes], int]:
        """The files that could be a hand-in, by path, and the number of links and submodules left out."""
        wanted, papers, links = {}, {}, 0
        for entry in self._git("ls-tree", "-r", "-z", "-l", commit).split(b"\0")[:-1]:
            details, _, path = entry.decode(errors="replace").partition("\t")
            mode, _, blob, size = details.split()
            if not mode.startswith("100"):
                links += 1
            elif _is_in_sight(path) and path.lower().endswith(_WORK):
                wanted[path] = blob, int(size)
            elif _is_in_sight(path) and int(size) <= limits.PAPER_BYTES:
                papers[path] = blob, int(size)
        if len(wanted) > FILES or sum(size for _, size in wanted.values()) > limits.ARCHIVE_BYTES:
            raise Unusable(f"The commit has over {FILES:,} files, or {limits.ARCHIVE_BYTES // limits.MB} MB, of code.")
        for kind, most in ((DOCUMENT, limits.PAPERS), (PICTURE, limits.PICTURES)):
            shallowest = sorted(filter(kind.search, papers), key=lambda path: path.count("/"))
            wanted |= {path: papers[path] for path in shallowest[:most]}
        blobs = "".join(f"{blob}\n" for blob, _ in wanted.values())
        data = self._git("cat-file", "--batch", stdin=blobs, most=sum(size for _, size in wanted.values()) + limits.MB)
        files, end = {}, 0
        for path, (_, length) in wanted.items():
            start = data.index(b"\n", end) + 1
            files[path], end = data[start : start + length], start + length + 1
        return files, links

    def _git(self, command: str, *arguments: str, stdin: str = "", most: int = limits.ARCHIVE_INDEX_BYTES) -> bytes:
        """Run git within a time, and read at most so many bytes: a small repository can list billions of files."""
        place = [] if command == "clone" else [f"--git-dir={self.folder}"]
        with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as errors:
            given.write(stdin.encode())
            given.seek(0)
            line, env = ["git", *place, command, *arguments], _environment(with_token=command == "clone")
            with subprocess.Popen(line, stdin=given, stdout=subprocess.PIPE, stderr=errors, env=env) as process:
                assert process.stdout is not None
                timer = threading.Timer(SECONDS, _kill, [process.pid])
                timer.start()
                output = process.stdout.read(most + 1)
                timer.cancel()
            if len(output) > most:
                raise Unusable("The commit lists too many files.")
            if process.returncode:
                errors.seek(0)
                said = errors.read(10_000).decode(errors="replace").strip().split("\n")
                reason = next((text for text in said if text.startswith("fatal: ")), said[-1]).removeprefix("fatal: ")
                reason = f"it was stopped, at the limit of {SECONDS} seconds" if process.returncode < 0 else reason
                raise Unusable(f"git could not read the repository: {_without_secrets(reason)}")
            return output


def _is_in_sight(path: str) -> bool:
    parts = path.split("/")
    if any(not part or part.startswith(".") or part == "site-packages" for part in parts):
        return False
    return not ("\\" in path or (os.name == "nt" and ":" in path))


def _environment(with_token: bool) -> dict[str, str]:
    """The token goes in a header that git sends to one host only, since students may have supplied the addresses."""
    names = [
        name for name in os.environ if name.startswith(_KEPT_VARIABLES) or not name.startswith(("GIT_", "SEQLAB_"))
    ]
    env = {name: os.environ[name] for name in names}
    settings = {"core.hooksPath": os.devnull}
    if with_token and _token():
        host = (os.environ.get("GITHUB_SERVER_URL") or "https://github.com").rstrip("/")
        settings[f"http.{host}/.extraHeader"] = f"Authorization: Basic {_credential()}"
    for index, (key, value) in enumerate(settings.items()):
        env |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
    env |= {"GIT_CONFIG_COUNT": str(len(settings)), "GIT_ALLOW_PROTOCOL": "https:ssh:file", "LC_ALL": "C"}
    return env | {"GIT_TERMINAL_PROMPT": "0", "GIT_NO_REPLACE_OBJECTS": "1"}


def _token() -> str:
    return os.environ.get(TOKEN_VARIABLE, "").strip()


def _credential() -> str:
    return base64.b64encode(f"x-access-token:{_token()}".encode()).decode()


def _without_secrets(text: str) -> str:
    return text.replace(_credential(), "***").replace(_token(), "***") if _token() else text


def _kill(pid: int) -> None:
    with suppress(psutil.Error):
        for process in [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]:
            with suppress(psutil.Error):
                process.kill()
