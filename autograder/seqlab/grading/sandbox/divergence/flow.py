"""What each part of a student's functions may depend on, read from their text."""

import ast
from collections import defaultdict
from collections.abc import Iterator

from seqcheck.explain.repair.edits import is_inert
from seqcheck.explain.repair.running import Place
from seqcheck.explain.repair.workbench import Function

_LOOPS = (ast.For, ast.While)
_JUMPS = (ast.Return, ast.Continue, ast.Break)


class Flow:
    """The parts are expressions and statements. A compound statement stands for its head alone."""

    def __init__(self, functions: list[Function]) -> None:
        self._function = {node: function for function in functions for node in ast.walk(function.node)}
        self._parent = {child: node for node in self._function for child in ast.iter_child_nodes(node)}
        self._writers: dict[tuple[object, str], list[ast.AST]] = defaultdict(list)
        self._definitions: dict[str, list[ast.FunctionDef]] = defaultdict(list)
        self._calls: dict[str, list[ast.Call]] = defaultdict(list)
        self._needs: dict[ast.AST, list[ast.AST]] = {}
        self.statements = [node for node in self._function if isinstance(node, ast.stmt) and not is_inert(node)]
        for node in self._function:
            for target in _written_by(node):
                self._writers[self._variable(target)].append(node)
            if isinstance(node, ast.FunctionDef):
                self._definitions[node.name].append(node)
            elif isinstance(node, ast.Call):
                self._calls[_callee(node)].append(node)

    def place(self, node: ast.AST) -> Place:
        return self._function[node].source.filename, getattr(node, "lineno", None) or self.statement_of(node).lineno

    def statement_of(self, node: ast.AST) -> ast.stmt:
        while not isinstance(node, ast.stmt):
            node = self._parent[node]
        return node

    def outputs(self, name: str) -> list[ast.stmt]:
        """The statements through which a definition gives its results: returns, and changes to an object's state."""
        own = [node for node, function in self._function.items() if function.top.name == name]
        stores = [node for node in own if any(_name(target).startswith("self.") for target in _written_by(node))]
        returns = [node for node in own if isinstance(node, ast.Return) and not self._is_in_a_helper(node)]
        return [node for node in [*returns, *stores] if isinstance(node, ast.stmt)]

    def refusals(self) -> list[ast.stmt]:
        """The conditions under which the code raises."""
        raises = [node for node in self._function if isinstance(node, ast.Raise)]
        return [parent for node in raises if isinstance(parent := self._parent[node], ast.If)]

    def needs(self, node: ast.AST) -> list[ast.AST]:
        """What directly makes its value, or decides whether it runs."""
        if node not in self._needs:
            self._needs[node] = self._find_needs(node)
        return self._needs[node]

    def _find_needs(self, node: ast.AST) -> list[ast.AST]:
        found: list[ast.AST] = [part for part in ast.iter_child_nodes(node) if _is_read(part)]
        if isinstance(node, ast.stmt):
            found += self.guards(node)
            found += self._sources(_root(node.target)) if isinstance(node, ast.AugAssign) else []
        elif isinstance(node, ast.Name | ast.Attribute) and _name(node):
            found += self._sources(node)
        elif isinstance(node, ast.Call):
            bodies = self._definitions.get(_callee(node), [])
            found += [part for body in bodies for part in ast.walk(body) if isinstance(part, ast.Return | ast.Yield)]
        return found

    def _variable(self, node: ast.expr) -> tuple[object, str]:
        name, function = _name(node), self._function[node]
        return (function.top if name.startswith("self.") else function), name

    def _sources(self, read: ast.expr) -> list[ast.AST]:
        """The statements whose writes this may see. A helper's parameter comes from the arguments of its calls."""
        owner, name = self._variable(read)
        writers = self._writers.get((owner, name), [])
        if name.startswith("self."):
            return writers
        statement = self.statement_of(read)
        loops = {outer for outer in self._around(statement) if isinstance(outer, _LOOPS)}
        earlier = [w for w in writers if self.statement_of(w).lineno < statement.lineno or self._encloses(w, read)]
        certain = [w for w in earlier if _replaces(w, name) and self._always_precedes(w, read)]
        if certain:
            last = max(certain, key=lambda writer: (self.statement_of(writer).lineno, not isinstance(writer, ast.stmt)))
            loops -= {last, *self._around(last)}
            earlier = [w for w in earlier if self.statement_of(w).lineno >= self.statement_of(last).lineno]
        looped = [writer for writer in writers if loops.intersection(self._around(writer))]
        return [*earlier, *looped, *([] if certain else self._arguments(read, name))]

    def _arguments(self, read: ast.expr, name: str) -> Iterator[ast.AST]:
        for definition in (outer for outer in self._around(read) if isinstance(outer, ast.FunctionDef)):
            parameters = [parameter.arg for parameter in definition.args.args if parameter.arg != "self"]
            for call in self._calls.get(definition.name, []) if name in parameters else []:
                yield from call.args[parameters.index(name) :][:1]

    def guards(self, statement: ast.stmt) -> list[ast.AST]:
        """The head of the block that holds it, and those of earlier branches there that jump past it."""
        parent = self._parent.get(statement)
        blocks = [getattr(parent, field, []) for field in ("body", "orelse")]
        above = next((block[: block.index(statement)] for block in blocks if statement in block), [])
        branches = [other for other in above if isinstance(other, ast.If)]
        jumping = [branch for branch in branches if any(isinstance(node, _JUMPS) for node in ast.walk(branch))]
        return [*([parent] if isinstance(parent, (ast.If, *_LOOPS)) else []), *jumping]

    def _around(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self._parent:
            node = self._parent[node]
            yield node

    def _encloses(self, writer: ast.AST, read: ast.expr) -> bool:
        return isinstance(writer, ast.comprehension) and self._parent[writer] in self._around(read)

    def _always_precedes(self, writer: ast.AST, read: ast.expr) -> bool:
        holder = writer if isinstance(writer, ast.For) else self._parent[writer]
        is_a_branch = isinstance(holder, ast.If) and holder.orelse
        return holder in self._around(read) and not is_a_branch

    def _is_in_a_helper(self, node: ast.AST) -> bool:
        definition = next(outer for outer in self._around(node) if isinstance(outer, ast.FunctionDef))
        function = self._function[node]
        is_called_here = function.top is not function.node and definition.name.startswith("_")
        return definition is not function.node or is_called_here


def head_of(statement: ast.stmt) -> list[ast.AST]:
    """The parts of a statement, without the blocks that it holds."""
    parts = [part for part in ast.iter_child_nodes(statement) if isinstance(part, ast.expr | ast.withitem)]
    return [node for part in parts for node in ast.walk(part)]


def _is_read(node: ast.AST) -> bool:
    """A part of a statement's head or of an expression. Of a target, only the indices are read."""
    is_part = isinstance(node, ast.expr | ast.comprehension | ast.keyword | ast.withitem)
    return is_part and not (isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Store))


def _callee(call: ast.Call) -> str:
    match call.func:
        case ast.Name(name) | ast.Attribute(ast.Name("self"), name):
            return name
    return ""


def _name(node: ast.AST) -> str:
    match node:
        case ast.Attribute(ast.Name("self"), attribute):
            return f"self.{attribute}"
        case ast.Name(name) if name != "self":
            return name
    return ""


def _root(node: ast.expr) -> ast.expr:
    """The variable in `table[t].row`."""
    while not _name(node) and isinstance(node, ast.Subscript | ast.Attribute | ast.Starred | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node


def _written_by(node: ast.AST) -> list[ast.expr]:
    """The variables that a statement sets or changes. A call that is made for its effect changes its object."""
    match node:
        case ast.Assign(targets):
            pass
        case ast.AugAssign(target) | ast.AnnAssign(target) | ast.For(target) | ast.comprehension(target):
            targets = [target]
        case ast.Expr(ast.Call(ast.Attribute(owner), arguments)):
            targets = [owner, *arguments[:1]] if isinstance(owner, ast.Attribute) else [owner]
        case _:
            targets = []
    return [root for target in targets for part in _unpacked(target) if _name(root := _root(part))]


def _unpacked(target: ast.expr) -> list[ast.expr]:
    if isinstance(target, ast.Tuple | ast.List):
        return [part for item in target.elts for part in _unpacked(item)]
    return [target]


def _replaces(writer: ast.AST, name: str) -> bool:
    """Whether it gives the variable a whole new value."""
    if isinstance(writer, ast.AugAssign | ast.Expr):
        return False
    targets = writer.targets if isinstance(writer, ast.Assign) else [writer.target]  # type: ignore[attr-defined]
    return any(_name(part) == name for target in targets for part in _unpacked(target))
