"""How much work a definition's result rests on, read from its text. Padding and literals count for nothing."""

import ast
import re
from collections.abc import Collection, Iterable, Iterator

from seqcheck.source.blocks import Block, find_definitions, with_unix_lines

_OPERATIONS = (ast.operator, ast.cmpop, ast.boolop, ast.For, ast.While, ast.If, ast.comprehension, ast.Subscript)


def effort(texts: Iterable[str], name: str, exercises: Collection[str]) -> int | None:
    """The number of distinct names and operations in a definition and its helpers. None if there is no such block."""
    blocks = {key: block for text in texts for key, block in find_definitions(with_unix_lines(text)).items()}
    if name not in blocks:
        return None
    words: set[str] = set()
    waiting = [name]
    while waiting:
        words |= _words_of_block(blocks.pop(waiting.pop()))
        waiting = [word for word in words if word in blocks and word not in exercises]
    return len(words)


def _words_of_block(block: Block) -> set[str]:
    try:
        definition = ast.parse(block.text).body[0]
        methods = definition.body if isinstance(definition, ast.ClassDef) else [definition]
        functions = [method for method in methods if isinstance(method, ast.FunctionDef)]
        return {word for function in functions for word in live_words(function)}
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        body = block.code.partition("\n")[2]
        return set(re.findall(r"[^\W\d]\w*", body)) - {"return"}


def live_words(function: ast.FunctionDef) -> set[str]:
    """The words of the statements that lead to a `return`. Where none returns a value, all statements count."""
    body = []
    for statement in function.body:
        if isinstance(statement, ast.Raise):
            return set()
        body.append(statement)
        if isinstance(statement, ast.Return):
            break
    returning = [statement for statement in body if _returns_value(statement)]
    live = returning or body
    while feeding := [s for s in body if s not in live and changed_names(s) & _names(live)]:
        live += feeding
    return {word for statement in live for word in words_of(statement)}


def _returns_value(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.FunctionDef):
        return False
    return any(isinstance(node, ast.Return) and node.value for node in ast.walk(statement))


def _names(nodes: Iterable[ast.AST]) -> set[str]:
    return {part.id for node in nodes for part in ast.walk(node) if isinstance(part, ast.Name)}


def changed_names(statement: ast.stmt) -> set[str]:
    """The names that a statement assigns, stores into, or hands to a call made for its effect."""
    if isinstance(statement, ast.FunctionDef):
        return {statement.name}
    nodes = list(ast.walk(statement))
    stored = [node for node in nodes if isinstance(getattr(node, "ctx", None), ast.Store)]
    called = [node for node in nodes if isinstance(node, ast.Expr)]
    return _names([*stored, *called])


def words_of(statement: ast.stmt) -> Iterator[str]:
    for node in ast.walk(statement):
        if isinstance(node, ast.Name):
            yield node.id
        elif isinstance(node, ast.Attribute):
            yield node.attr
        elif isinstance(node, _OPERATIONS):
            yield f"<{type(node).__name__}>"
