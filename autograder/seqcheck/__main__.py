"""`python -m seqcheck`: the visible tests of a handout, with points and hints."""

import argparse
import os
import sys
import time
import traceback
from contextlib import suppress
from pathlib import Path

from seqcheck.core.errors import Broken
from seqcheck.core.manifest import Manifest
from seqcheck.core.text import print_anything, tame
from seqcheck.explain.nudges import nudge
from seqcheck.handin.export import export
from seqcheck.handin.pack import pack
from seqcheck.runner.report import BROKEN, PASSED, Report, new_report
from seqcheck.source.folder import read_handout, read_notebook, walk_work
from seqcheck.views.text import Line, report_lines, search_lines

_POLL_SECONDS = 0.05


def parse(arguments: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m seqcheck",
        description="Run the visible tests of the handout in this folder.",
        epilog="Exit code: 0 if all visible tests pass, 1 if some fail, 2 if the check could not be made.",
    )
    parser.add_argument("exercise", nargs="?", help="check only this exercise")
    parser.add_argument("--notebook", type=Path, metavar="FILE", help="take the work from this notebook")
    parser.add_argument("--junit", type=Path, metavar="FILE", help="also write the result as JUnit XML")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--watch", action="store_true", help="check again whenever a file is saved")
    mode.add_argument("--hint", metavar="EXERCISE", help="show one more nudge towards a solution each time")
    mode.add_argument("--pack", action="store_true", help="make the zip to hand in")
    mode.add_argument("--export", type=Path, metavar="FILE", help="write a notebook's code out as modules")
    options = parser.parse_args(arguments)
    if (options.pack or options.export or options.hint) and (options.exercise or options.junit):
        parser.error("--hint, --pack and --export run no tests, so they take no further exercise and no --junit")
    return options


def show(lines: list[Line], clear: bool = False) -> None:
    try:
        from rich.console import Console
    except ImportError:  # The report may be the one that says what to install.
        print("".join(f"{text}\n" for text, _ in lines), end="", flush=True)
    else:
        console = Console(soft_wrap=True, markup=False, highlight=False, emoji=False)
        if clear:
            console.clear()
        for text, style in lines:
            console.print(text, style=style)


def tell_ci(report: Report, folder: Path, options: argparse.Namespace) -> None:
    from seqcheck.views.ci import junit, tell_github

    if options.junit:
        options.junit.parent.mkdir(parents=True, exist_ok=True)
        options.junit.write_bytes(junit(report))
    if os.environ.get("GITHUB_ACTIONS") == "true":
        tell_github(report, folder)


def saved(folder: Path, notebook: Path | None) -> dict[Path, tuple[int, int]]:
    """When each file of the work was last written, and its size."""
    stamps = {}
    modules = [path for path in walk_work(folder) if path.suffix == ".py"]
    for path in [notebook, *modules] if notebook else modules:
        with suppress(OSError):  # Some editors remove a file as they save it.
            stamps[path] = path.stat().st_mtime_ns, path.stat().st_size
    return stamps


def wait_for_change(folder: Path, notebook: Path | None, stamps: dict[Path, tuple[int, int]]) -> None:
    """Where a look takes long, as beside a large data set, it looks less often."""
    while True:
        start = time.monotonic()
        if saved(folder, notebook) != stamps:
            return
        time.sleep(max(_POLL_SECONDS, 4 * (time.monotonic() - start)))


def check(folder: Path, manifest: Manifest, options: argparse.Namespace) -> int:
    new_report(manifest, options.exercise)  # A wrong name is reported before the slow imports.
    try:
        from seqcheck.runner.supervisor import Supervisor
    except ImportError as error:
        raise Broken(f"{error}. Run: python -m pip install -r requirements.txt") from None
    supervisor = Supervisor(manifest)

    def show_results(report: Report) -> None:
        show(report_lines(report), clear=options.watch)

    def is_stale() -> bool:
        return bool(options.watch) and saved(folder, options.notebook) != stamps

    try:
        while True:
            stamps = saved(folder, options.notebook)
            try:
                if options.notebook:
                    read_notebook(options.notebook)
                work = options.notebook.resolve() if options.notebook else folder
                report = supervisor.check(folder, work, new_report(manifest, options.exercise), show_results, is_stale)
            except Broken as error:
                report = Report(manifest, broken=str(error))
                show_results(report)
            if not is_stale():
                show(search_lines(report))
                tell_ci(report, folder, options)
            if not options.watch:
                return report.exit_code
            print("\nWatching for changes. Press Ctrl-C to stop.", flush=True)
            supervisor.prepare()
            wait_for_change(folder, options.notebook, stamps)
    finally:
        supervisor.stop()


def main(arguments: list[str] | None = None) -> int:
    options, folder = parse(arguments), Path.cwd().resolve()
    print_anything()
    manifest = Manifest(1, "seqcheck", [])
    try:
        try:
            manifest = read_handout(folder)
            if not (options.pack or options.export or options.hint):
                return check(folder, manifest, options)
        except Broken as error:
            report = Report(manifest, broken=str(error))
            show(report_lines(report))
            tell_ci(report, folder, options)
            return BROKEN
        if options.hint:
            new_report(manifest, options.hint)  # Which refuses a wrong name.
            lines = [nudge(folder, options.hint)]
        elif options.pack:
            lines = pack(folder, manifest, options.notebook)
        else:
            lines = export(folder, manifest, read_notebook(options.export))
        print(tame("\n".join(lines)))
        return PASSED
    except (Broken, OSError) as error:
        print(tame(str(error)), file=sys.stderr)
        return BROKEN
    except KeyboardInterrupt:
        return 130
    except Exception:  # Python's own exit code, 1, would say that the work failed.
        print(tame(traceback.format_exc()), file=sys.stderr)
        return BROKEN


if __name__ == "__main__":
    sys.exit(main())
