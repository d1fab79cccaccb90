"""Which of a program's statements a function depends on, from the names that they read and bind."""

import ast
import builtins
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from wilks.grader.intake import magics
from wilks.grader.intake.recovery import Statement

ANY = "*"  # what a star import binds
SCOPES = (ast.FunctionDef, ast.Lambda, ast.ClassDef, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
DECLARATIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef)


@dataclass(frozen=True)
class Names:
    reads: set[str]
    binds: set[str]  # or changes in place
    sets_when_called: set[str]  # by `global`


def _bound(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.Name(name, ast.Store() | ast.Del()) | ast.FunctionDef(name) | ast.ClassDef(name):
            yield name
        case ast.alias(name, alias):
            yield alias or name.partition(".")[0]
        case ast.Subscript(ast.Name(name), _, ast.Store()) | ast.Attribute(ast.Name(name), _, ast.Store()):
            yield name
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name)))):  # such as options.update(k=2)
            yield name
    if not isinstance(node, SCOPES):
        for child in ast.iter_child_nodes(node):
            yield from _bound(child)


def _names(statement: Statement) -> Names:
    if not statement.tree:
        assigned = re.findall(r"^(\w+)\s*=|^(?:class|type)\s+(\w+)", statement.code)
        binds = {*statement.defines, *map("".join, assigned)}
        return Names(set(), {ANY} if magics.MAY_DEFINE.match(statement.code) else binds, set())
    if isinstance(statement.tree, ast.Import | ast.ImportFrom):  # most statements, and quickly done
        return Names(set(), {name for alias in statement.tree.names for name in _bound(alias)}, set())
    loaded, local, shared = set(), set(), set()
    for node in ast.walk(statement.tree):
        match node:
            case ast.Name(name, ast.Load()):
                loaded.add(name)
            case ast.Name(name) | ast.arg(name) if isinstance(statement.tree, ast.FunctionDef):
                local.add(name)
            case ast.arg(name):
                local.add(name)
            case ast.Global(names):
                shared.update(names)
    return Names(loaded - (local - shared), set(_bound(statement.tree)), shared)


class Dependencies:
    def __init__(self, program: Sequence[Statement]) -> None:
        self.program = program
        names = {statement: _names(statement) for statement in program}
        self.reads = {statement: names[statement].reads for statement in program}
        self.binds = {statement: names[statement].binds for statement in program}
        for setter in (found for found in names.values() if found.sets_when_called):
            for statement in program:
                if self.reads[statement] & setter.binds:
                    self.binds[statement] |= setter.sets_when_called
        self.binders: dict[str, list[Statement]] = {}
        for statement in program:
            for name in self.binds[statement]:
                self.binders.setdefault(name, []).append(statement)

    def behind(self, names: Iterable[str]) -> set[str]:
        """`names`, and all that their values may rest on."""
        found, waiting = set(), set(names)
        while waiting:
            found.add(name := waiting.pop())
            for statement in self.binders.get(name, []):
                waiting |= self.reads[statement] - found
        return found

    def needed(self, names: Iterable[str]) -> set[Statement]:
        """What imports, defines, or binds something behind `names`. The rest are try-outs."""
        binding = {statement for name in self.behind(names) for statement in self.binders.get(name, [])}
        return binding | {statement for statement in self.program if isinstance(statement.tree, DECLARATIONS)}

    def reusing(self, name: str) -> list[Statement]:
        """What follows the last definition of `name`, and gives a new meaning to a name behind it."""
        used = self.behind([name]) - {name}
        definitions = [statement for statement in self.program if name in statement.defines]
        meanings: dict[str, str] = dict.fromkeys(vars(builtins), "")
        defined, found = not definitions, []
        for statement in self.program:
            binds = self.binds[statement]
            taken = [bound for bound in binds & used if bound in meanings or ANY in meanings]
            changed = any(meanings.get(bound) != statement.code for bound in taken)
            # A scratch cell such as `sum = 0` may stand above the function, and yet have been run after it.
            hides = bool(binds & used & vars(builtins).keys()) and not isinstance(statement.tree, DECLARATIONS)
            if (defined or hides) and statement.tree and name not in binds and (changed or ANY in binds):
                found.append(statement)
            meanings |= dict.fromkeys(binds, statement.code)
            defined = defined or statement is definitions[-1]
        return found
