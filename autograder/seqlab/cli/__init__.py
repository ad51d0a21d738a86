"""The `seqlab` command. Each subcommand imports its own part of the tool, so that the others start quickly.

It may import every other package.
"""

import errno
import gc
import sys

from seqcheck.core.text import print_anything
from seqlab.cli import class_commands, course_commands  # noqa: F401 - They add their commands to `app`.
from seqlab.cli.app import app
from seqlab.cli.terminal import say
from seqlab.core.errors import GraderFault, UserError

_DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def main() -> None:
    print_anything()
    gc.set_threshold(50_000)  # A class is millions of small objects, which the default would walk again and again.
    try:
        return app(prog_name="seqlab")
    except UserError as error:
        code, text = 2, f"Error: {error}"
    except GraderFault as error:
        code, text = 3, f"Grader fault: {error}"
    except OSError as error:
        where = f": {error.filename}" if error.filename else ""
        code, text = 2, f"Error: {error.strerror or error}{where}."
        if error.errno in _DISK_FULL:
            code, text = 3, f"{text} Finished results are safe. Make room, and run the command again."
    say(text, style="red", error=True)
    sys.exit(code)
