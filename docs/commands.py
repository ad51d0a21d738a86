"""Write the commands in docs/reference.md anew, from their own help: make docs"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from typer.main import get_command

from seqlab.cli import app

REFERENCE = Path(__file__).with_name("reference.md")
START, END = "<!-- `make docs` writes what follows. -->", "<!-- The end of what `make docs` writes. -->"


def commands(group: Any, name: str) -> Iterator[tuple[str, Any]]:
    """Each with its full name, in the order of `--help`."""
    for own_name in group.list_commands(None):
        command, full_name = group.commands[own_name], f"{name} {own_name}"
        yield from commands(command, full_name) if hasattr(command, "commands") else [(full_name, command)]


def usage(name: str, command: Any) -> str:
    """The command as it is typed, with what it needs, and then its other options."""
    needed, optional = [name], []
    for parameter in command.params:
        if parameter.param_type_name == "argument":
            needed.append(parameter.metavar)
        elif parameter.required:
            needed += [parameter.opts[0], parameter.metavar]
        else:
            optional.append(f"`{parameter.opts[0]}`")
    options = f" Options: {', '.join(optional)}." if optional else ""
    return f"- **`{' '.join(needed)}`**: {command.help}{options}"


def current() -> str:
    """The whole page, with today's commands."""
    before, _, rest = REFERENCE.read_text("utf-8").partition(START)
    lines = [usage(name, command) for name, command in commands(get_command(app), "seqlab")]
    return before + "\n\n".join([START, "\n".join(lines), END]) + rest.partition(END)[2]


if __name__ == "__main__":
    REFERENCE.write_text(current(), "utf-8")
