"""`python -m seqcheck`: the visible tests of a handout, with points and hints."""

import argparse
import os
import sys
import traceback
from pathlib import Path

from seqcheck.core.errors import Broken
from seqcheck.core.manifest import Manifest
from seqcheck.core.text import print_anything, tame
from seqcheck.explain.nudges import nudge
from seqcheck.handin.export import export
from seqcheck.handin.pack import pack
from seqcheck.runner.report import BROKEN, FAILED, PASSED, Report
from seqcheck.source.folder import last_saved, read_handout, read_notebook, wait_until
from seqcheck.views.text import more_on_request, pictures_of, print_lines, report_lines, search_lines, write_pictures


def parse(arguments: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m seqcheck",
        description="Run the visible tests of the handout in this folder.",
        epilog="Exit code: 0 if all visible tests pass, 1 if some fail, 2 if the check could not be made.",
    )
    parser.add_argument("exercise", nargs="?", help="check only this exercise")
    parser.add_argument("--notebook", type=Path, metavar="FILE", help="take the work from this notebook")
    parser.add_argument("--junit", type=Path, metavar="FILE", help="also write the result as JUnit XML")
    parser.add_argument("--all", action="store_true", help="show every exercise and all that is known of its failure")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--watch", action="store_true", help="check again whenever a file is saved")
    mode.add_argument("--hint", metavar="EXERCISE", help="show one more nudge towards a solution each time")
    mode.add_argument("--show", metavar="EXERCISE", help="draw what your code does, on a page for the browser")
    mode.add_argument("--pack", action="store_true", help="make the zip to hand in")
    mode.add_argument("--export", type=Path, metavar="FILE", help="write a notebook's code out as modules")
    options = parser.parse_args(arguments)
    if (options.pack or options.export or options.hint or options.show) and (options.exercise or options.junit):
        parser.error("--hint, --show, --pack and --export run no tests, so they take no other exercise or --junit")
    return options


def tell_ci(report: Report, folder: Path, options: argparse.Namespace) -> None:
    from seqcheck.views.ci import junit, tell_github

    if options.junit:
        options.junit.parent.mkdir(parents=True, exist_ok=True)
        options.junit.write_bytes(junit(report))
    if os.environ.get("GITHUB_ACTIONS") == "true":
        tell_github(report, folder)


def check(folder: Path, manifest: Manifest, options: argparse.Namespace) -> int:
    for_a_service = options.junit or os.environ.get("GITHUB_ACTIONS") == "true"  # Nobody there can ask for more.
    name, everything = options.show or options.exercise, bool(options.all or for_a_service)
    if name:
        manifest.require(name)
    try:
        from seqcheck.runner.supervisor import Supervisor
    except ImportError as error:
        raise Broken(f"{error}. Run: python -m pip install -r requirements.txt") from None
    supervisor = Supervisor(manifest)

    def show_results(report: Report) -> None:
        if not options.show:
            print_lines(report_lines(report), clear=options.watch)

    def is_stale() -> bool:
        return bool(options.watch) and last_saved(folder, options.notebook) != stamps

    try:
        while True:
            stamps = last_saved(folder, options.notebook)
            try:
                if options.notebook:
                    read_notebook(options.notebook)
                work = options.notebook.resolve() if options.notebook else folder
                asked = Report(manifest, name, everything, to_draw=bool(options.show))
                report = supervisor.check(folder, work, asked, show_results, is_stale)
            except Broken as error:
                report = Report(manifest, broken=str(error))
                show_results(report)
            if options.show:
                print_lines(write_pictures(report, folder))
                return PASSED if pictures_of(report)[0] else FAILED
            if not is_stale():
                print_lines(search_lines(report) + more_on_request(report, "--all", "--hint {}", "--show {}"))
                tell_ci(report, folder, options)
            if not options.watch:
                return report.exit_code
            print("Watching for changes. Press Ctrl-C to stop.", flush=True)
            supervisor.prepare()
            wait_until(is_stale)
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
            print_lines(report_lines(report))
            tell_ci(report, folder, options)
            return BROKEN
        if options.hint:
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
