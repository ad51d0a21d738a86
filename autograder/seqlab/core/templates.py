"""The templates of pages, scripts and workflows. Those that end in `.html` escape what is put into them."""

import base64
import hashlib

import jinja2

from seqlab.core.numbers import show_points
from seqlab.core.package import PACKAGE, tool_files

templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(PACKAGE / "templates"),
    autoescape=jinja2.select_autoescape(["html"]),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
templates.filters["points"] = show_points


def page_script(name: str) -> dict[str, str]:
    """A page's one script, and the hash by which the page allows that and no other."""
    script = (PACKAGE / "templates" / name).read_text("utf-8")
    return {"script": script, "script_hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}


def template_files(name: str) -> dict[str, bytes]:
    """A folder of templates that is copied as it is, dot files included."""
    prefix = f"seqlab/templates/{name}/"
    return {path.removeprefix(prefix): content for path, content in tool_files().items() if path.startswith(prefix)}
