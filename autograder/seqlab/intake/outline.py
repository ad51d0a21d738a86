"""What a source defines and imports. Patterns do this, since a student's text may not parse, or be built to stall."""

import re
from collections import Counter, deque
from dataclasses import dataclass
from itertools import chain, islice

_INERT = re.compile(
    r"""\\.|\#[^\n]*+|('''|\"\"\")(?:[^\\'"]++|\\.|(?!\1)['"])*+\1|(['"])(?:[^\\\n'"]++|\\.|(?!\2)['"])*+\2?""",
    re.DOTALL,
)
_TOP = re.compile(r"^(?=[^\s)\]}])(?:(?:def|class)[ \t]++(\w+)|(\w++)[ \t]*+[=:](?!=))?", re.MULTILINE)
_IMPORT = re.compile(r"(?:^|[;:])[ \t]*+(?:from[ \t]*+(\.*+\w[\w.]*+)|(?:from[ .]++)?import\b([^\n;]*+))", re.MULTILINE)
_BLOCKS = 1000  # The last ones are those that take effect.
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
    ends = (top.start() for top in islice(_TOP.finditer(code), 1, None))
    tops = ((top[1] or top[2], top.start(), end) for top, end in zip(_TOP.finditer(code), chain(ends, [len(code)])))
    blocks = []
    for name, start, end in deque((top for top in tops if top[0] and (names is None or top[0] in names)), _BLOCKS):
        lines = [line.rstrip() for line in text[start:end].split("\n") if line.lstrip()[:1] not in ("", "#")]
        blocks.append((name, Block("\n".join(lines), Counter(re.findall(r"\w+", code[start:end])))))
    imports = {word for match in _IMPORT.finditer(code) for word in re.findall(r"\w+", match[1] or match[2])}
    return Outline(blocks, imports)
