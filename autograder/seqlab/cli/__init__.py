"""The `seqlab` command. Each subcommand imports what it needs, so that `--help` is quick.

It may import every other package.
"""

import errno
import gc
import sys

from seqcheck.core.text import print_anything
from seqlab.cli import (  # noqa: F401 - They add their commands to `app`.
    class_commands,
    course_commands,
    integrity_commands,
    learn_command,
    lms_commands,
    upgrade_command,
    verify_command,
)
from seqlab.cli.app import app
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
    from seqlab.cli.terminal import say

    say(text, style="red", error=True)
    sys.exit(code)
