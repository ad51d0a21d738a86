"""Write the commands in docs/reference.md anew, from their own help: make docs"""

from collections import Counter
from collections.abc import Iterator
from enum import Enum
from pathlib import Path
from typing import Any, get_args, get_type_hints

from typer.main import get_command

from seqlab.cli import app

REFERENCE = Path(__file__).with_name("reference.md")
START, END = "<!-- `make docs` writes what follows. -->", "<!-- The end of what `make docs` writes. -->"


def commands(group: Any, name: str) -> Iterator[tuple[str, Any]]:
    """Each with its full name, in the order of `--help`."""
    for own_name in group.list_commands(None):
        command, full_name = group.commands[own_name], f"{name} {own_name}"
        yield from commands(command, full_name) if hasattr(command, "commands") else [(full_name, command)]


def spelling(command: Any, parameter: Any) -> str:
    """An argument or an option as it is typed, with any choices."""
    if parameter.param_type_name == "argument":
        return parameter.metavar
    annotation = get_type_hints(command.callback)[parameter.name]
    kinds = [kind for kind in (annotation, *get_args(annotation)) if isinstance(kind, type) and issubclass(kind, Enum)]
    choices = "|".join(choice.value for kind in kinds for choice in kind)
    return f"{' or '.join(parameter.opts)} {parameter.metavar or choices}".strip()


def descriptions(command: Any) -> list[str]:
    """A line for each argument and option that has help."""
    return [
        f"- `{spelling(command, parameter)}`: {parameter.help}"
        + (f" Default: `{parameter.default}`." if parameter.default else "")
        for parameter in command.params
        if parameter.help
    ]


def section(name: str, command: Any, shared: list[str]) -> str:
    usage = [name]
    for parameter in command.params:
        typed, is_bare = spelling(command, parameter), parameter.required or parameter.param_type_name == "argument"
        usage.append(typed if is_bare else f"[{parameter.opts[0]}]")
    own = [line for line in descriptions(command) if line not in shared]
    return "\n\n".join(filter(None, [f"### {name}", f"`{' '.join(usage)}`", command.help, "\n".join(own)]))


def current() -> str:
    """The whole page, with today's commands. What three or more of them share is described once."""
    before, _, rest = REFERENCE.read_text("utf-8").partition(START)
    named = dict(commands(get_command(app), "seqlab"))
    uses = Counter(line for command in named.values() for line in descriptions(command))
    shared = [line for line, count in uses.items() if count >= 3]
    sections = [section(name, command, shared) for name, command in named.items()]
    parts = [START, "Several commands take these:", "\n".join(shared), *sections, END]
    return before + "\n\n".join(parts) + rest.partition(END)[2]


if __name__ == "__main__":
    REFERENCE.write_text(current(), "utf-8")
