"""Peak memory and time of each Gradescope autograder, in a cgroup with Gradescope's default limits.

Run as root on Linux with cgroup v1: python benchmarks/gradescope_limits.py [--hog] [--python PATH] [HW ...]
The cgroups are made inside this process's own, and removed afterwards.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from seqlab.core.files import write_tree
from seqlab.course.folder import Assignment, Course
from seqlab.course.stubs import with_definition
from seqlab.platforms.gradescope.release import release

LIMITS = {
    "memory": {"memory.limit_in_bytes": 768 * 2**20, "memory.swappiness": 0},
    "cpu": {"cpu.cfs_period_us": 100_000, "cpu.cfs_quota_us": 50_000},
}
HOG = "def {}(*args, **kwargs):\n    return [b'x' * 2**22 for _ in range(256)]\n"  # 1 GB, in small steps.


@contextmanager
def cgroup(controller: str) -> Iterator[Path]:
    entries = (line.split(":", 2) for line in Path("/proc/self/cgroup").read_text().splitlines())
    own = [path for _, controllers, path in entries if controller in controllers.split(",")]
    if not own or os.geteuid():
        sys.exit(f"This needs root and the {controller} controller of cgroup v1.")
    group = Path(f"/sys/fs/cgroup/{controller}{own[0]}/seqlab-{os.getpid()}")
    group.mkdir()
    try:
        for name, value in LIMITS[controller].items():
            (group / name).write_text(str(value))
        yield group
    finally:
        for _ in range(100):
            if (group / "cgroup.procs").read_text():
                time.sleep(0.1)
        group.rmdir()


def counters(path: Path) -> dict[str, int]:
    return {name: int(value) for name, value in map(str.split, path.read_text().splitlines())}


def measure(assignment: Assignment, root: Path, python: str, hog: bool) -> str:
    release(assignment, root / "autograder.zip")
    with zipfile.ZipFile(root / "autograder.zip") as archive:
        archive.extractall(root / "source")
    texts, last = dict(assignment.reference), assignment.manifest.exercises[-1]
    if hog:
        texts[last.module] = with_definition(texts[last.module], last.name, HOG.format(last.name))
    write_tree(root / "submission", {f"{module}.py": text.encode() for module, text in texts.items()})
    env = {"PATH": os.defpath, "SEQLAB_ROOT": str(root), "SEQLAB_PYTHON": python}
    with ExitStack() as stack:
        memory, cpu = (stack.enter_context(cgroup(controller)) for controller in LIMITS)
        script = 'echo $$ > "$1/cgroup.procs" && echo $$ > "$2/cgroup.procs" && exec bash source/run_autograder'
        start, before, peak = time.monotonic(), os.times(), 0
        process = subprocess.Popen(
            ["sh", "-c", script, "sh", memory, cpu], cwd=root, env=env, stdout=subprocess.DEVNULL
        )
        while process.poll() is None:
            # Not the cgroup's own peak: that counts page cache, which is given back when memory is short.
            stat = counters(memory / "memory.stat")
            kernel = int((memory / "memory.kmem.usage_in_bytes").read_text())
            peak = max(peak, stat["rss"] + stat["shmem"] + kernel)
            time.sleep(0.01)
        wall, after = time.monotonic() - start, os.times()
        kills = counters(memory / "memory.oom_control")["oom_kill"]
    used = after.children_user + after.children_system - before.children_user - before.children_system
    results = json.loads((root / "results" / "results.json").read_text())
    score = f"{results['score']:g}/{assignment.max_score:g}{'' if results['extra_data']['complete'] else ', cut short'}"
    return f"| `{assignment.name}` | {score} | {peak / 2**20:.0f} | {used:.1f} | {wall:.0f} | {kills} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("assignments", nargs="*", metavar="HW")
    parser.add_argument("--hog", action="store_true", help="the last exercise tries to take 1 GB")
    parser.add_argument("--python", default=sys.executable, help="the interpreter, such as one that setup.sh built")
    args, course = parser.parse_args(), Course.find()
    print("| Assignment | Score | Peak MB | CPU s | Wall s | Killed for memory |\n|---|---|---|---|---|---|")
    for name in args.assignments or course.names:
        with tempfile.TemporaryDirectory() as root:
            print(measure(course.assignment(name), Path(root), args.python, args.hog), flush=True)


if __name__ == "__main__":
    main()
