"""What a source defines and imports. Patterns do this, since a student's text may not parse, or be built to stall."""

import re
from collections import Counter
from dataclasses import dataclass

_INERT = re.compile(
    r"""\\.|\#[^\n]*+|('''|\"\"\")(?:[^\\'"]++|\\.|(?!\1)['"])*+\1|(['"])(?:[^\\\n'"]++|\\.|(?!\2)['"])*+\2?""",
    re.DOTALL,
)
_TOP = re.compile(r"^(?=[^\s)\]}])(?:(?:def|class)[ \t]++(\w+)|(\w++)[ \t]*+[=:](?!=))?", re.MULTILINE)
_IMPORT = re.compile(r"(?:^|[;:])[ \t]*+(?:from[ \t]*+(\.*+\w[\w.]*+)|(?:from[ .]++)?import\b([^\n;]*+))", re.MULTILINE)
_NO_WORK = ("raise", "NotImplementedError", "pass")


@dataclass(frozen=True)
class Block:
    text: str
    words: Counter[str]  # Outside strings and comments.

    def goes_beyond(self, stub: "Block") -> bool:
        return any(word not in _NO_WORK for word in self.words - stub.words)


@dataclass(frozen=True)
class Outline:
    blocks: list[tuple[str, Block]]  # Top-level definitions, with their names.
    imports: set[str]


def outline(text: str, names: set[str] | None = None) -> Outline:
    """The imports, and the definitions of `names` (or of any name)."""
    text = re.sub(r"\r\n?", "\n", text)
    code = _INERT.sub(lambda match: " " * len(match[0]), text)
    tops = list(_TOP.finditer(code))
    blocks = []
    for top, end in zip(tops, [*(top.start() for top in tops[1:]), len(code)]):
        if (name := top[1] or top[2]) and (names is None or name in names):
            words = Counter(re.findall(r"\w+", code[top.start() : end]))
            lines = text[top.start() : end].split("\n")
            kept = [line.rstrip() for line in lines if line.strip() and not line.lstrip().startswith("#")]
            blocks.append((name, Block("\n".join(kept), words)))
    imports = {word for match in _IMPORT.finditer(code) for word in re.findall(r"\w+", match[1] or match[2])}
    return Outline(blocks, imports)
