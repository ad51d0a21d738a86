"""Which part of a README explains which exercise. An exercise's row in the table of exercises links to its section."""

import re

from seqlab.release.readme import sections


def chapters(readme: str) -> list[str]:
    """The opening, and each `##` section with its subsections."""
    found: list[str] = []
    for section in sections(readme):
        if found and section.startswith("###"):
            found[-1] += section
        else:
            found.append(section)
    return found


def heading_of(chapter: str) -> str:
    return chapter.partition("\n")[0].lstrip("# ").strip()


def chapter_for(exercise: str, readme: str) -> str | None:
    link = re.search(rf"(?m)^\| `{re.escape(exercise)}` \|.*?\]\(#([^)]+)\)", readme)
    return next((chapter for chapter in chapters(readme) if link and _anchor(chapter) == link[1]), None)


def _anchor(chapter: str) -> str:
    """As GitHub and most editors spell it."""
    return re.sub(r"[^\w -]", "", heading_of(chapter).lower()).replace(" ", "-")
