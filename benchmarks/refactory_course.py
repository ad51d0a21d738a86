"""The Refactory data set as an ordinary course: its tests and reference, with no cases, mistakes or alternatives."""

import ast
import json
import re
import zipfile
from pathlib import Path

from seqlab.core.files import write_tree
from seqlab.course.folder import Course

_VISIBLE = 2  # Of each exercise's tests.


def write_course(zipped: zipfile.ZipFile, folder: Path) -> Course:
    files = {"seqlab.toml": "format = 1\n"}
    for question in sorted({match[0] for name in zipped.namelist() if (match := re.search(r"question_\d", name))}):
        texts = {
            name.partition(question)[2]: zipped.read(name).decode() for name in zipped.namelist() if question in name
        }
        files |= _assignment(question, texts)
    write_tree(folder, {name: text.encode() for name, text in files.items()})
    return Course(folder)


def _assignment(question: str, texts: dict[str, str]) -> dict[str, str]:
    reference = next(text for name, text in texts.items() if re.search(r"/reference/.*\.py$", name))
    functions = [node for node in ast.parse(reference).body if isinstance(node, ast.FunctionDef)]
    names = [function.name for function in functions]
    manifest = f'format = 1\ntitle = "{question}"\n'
    for index, name in enumerate(names):
        manifest += f'[[exercises]]\nname = "{name}"\nmodule = "work"\npoints = 10\nseconds = 1\n'
        manifest += f"needs = {json.dumps(names[:index])}\n"
    inputs = sorted(name for name in texts if "/input_" in name)
    calls = [(texts[name].strip(), texts[name.replace("input", "output")].strip()) for name in inputs]
    by_name = [[(call, output) for call, output in calls if call.startswith(f"{name}(")] for name in names]
    given = texts.get("/code/global.py", "")
    return {
        f"assignments/{question}/assignment.toml": manifest,
        f"assignments/{question}/tests/test_visible.py": _tests(
            given, [c for each in by_name for c in each[:_VISIBLE]]
        ),
        f"solutions/{question}/hidden/test_hidden.py": _tests(given, [c for each in by_name for c in each[_VISIBLE:]]),
        f"solutions/{question}/work.py": "\n\n".join(map(_with_markers, functions)),
    }


def _with_markers(function: ast.FunctionDef) -> str:
    head, _, body = ast.unparse(function).partition("\n")
    return f"{head}\n    ### BEGIN SOLUTION\n{body}\n    ### END SOLUTION\n"


def _tests(given: str, calls: list[tuple[str, str]]) -> str:
    text = f"from seqcheck import exercise, expect\n{given}\n"
    for number, (call, output) in enumerate(calls):
        name = call.partition("(")[0]
        text += f'@exercise("{name}")\ndef test_{number}(student):\n    expect(student.{call}, {output})\n'
    return text
