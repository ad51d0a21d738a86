"""What a file was called before a browser, a file manager or an LMS renamed it."""

import re

CODE = re.compile(r"\.(py|ipynb)(\.txt|\.json)?$", re.IGNORECASE)  # Browsers and mail programs add the second part.
_ENDING = re.compile(r"(\.(py|ipynb|zip|md|txt|json))+$", re.IGNORECASE)
_COPY_MARK = re.compile(r"(?: ?\((\d{1,9})\)|-[0-9a-f-]{36}|[- ](\d{1,9})|[-_ ]*copy(\d{0,9}))$", re.IGNORECASE)
_LONGEST_NAME = 200


def stem(path: str) -> str:
    return CODE.sub("", path.rpartition("/")[2])


def original(path: str) -> tuple[str, int]:
    """The name, with no ending, that a file had before it was copied or uploaded again, and the number of the copy."""
    name = _ENDING.sub("", path.rpartition("/")[2][:_LONGEST_NAME]).strip()
    name = re.sub(r"(?i)^copy of ", "", name)
    numbers = []
    while mark := _COPY_MARK.search(name, 1):
        name = name[: mark.start()]
        numbers += [int(number) for number in mark.groups() if number]
    return name, numbers[0] if numbers else 0
