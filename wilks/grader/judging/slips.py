"""Makes every single slip in Python source: a wrong sign, name, number, function or bracket, or a part left out.

The kinds come in opposite pairs, so the same edits also undo a slip.
"""

import ast
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, chain, combinations, pairwise

CONFUSED = [
    "sum mean median prod cumsum",
    "var std",
    "log log10 log2 log1p exp",
    "gammaln gamma digamma trigamma",
    "cdf sf ppf isf pdf",
    "min max",
    "minimum maximum",
    "any all",
    "sin cos",
    "norm t",
]
OPERATORS: dict[type, str] = {
    ast.Add: "+ - *",
    ast.Sub: "- +",
    ast.Mult: "* / + ** @",
    ast.Div: "/ * // -",
    ast.FloorDiv: "// /",
    ast.MatMult: "@ *",
    ast.Pow: "** *",
    ast.BitAnd: "& |",
    ast.BitOr: "| &",
    ast.Lt: "< > <=",
    ast.LtE: "<= > <",
    ast.Gt: "> < >=",
    ast.GtE: ">= < >",
    ast.Eq: "== !=",
    ast.NotEq: "!= ==",
}
TWEAKS = ["-_", "_ ** 2", "sqrt(_)", "abs(_)", "1 / _", "2 * _", "_ / 2", "_ - 1", "_ + 1", "1 - _"]
RARE_TWEAKS = ["_ - 2", "_ + 2", "log(_)", "exp(_)", "_.sum()", "_.mean()", "inv(_)", "diagonal(_)", "_.round()", "_.T"]
READ_AS = ["1 / _", "sqrt(_)", "_ ** 2"]  # a rate for a scale; a variance for a standard deviation, and back
# A change to what these are given could fill the memory, and would seldom explain anything.
SIZED = re.compile(r"(?:.*\.)?(?:range|zeros|ones|empty|full|arange|linspace|eye|repeat|tile|print)")
LENGTH = re.compile(r"len\(\w+\)|\w+\.(size|shape(\[.*\])?)")
DRAWS = re.compile(r".*(?:rng|random|generator)\.\w+")
GUARDS = re.compile(r"(?:.*\.)?(?:max|min|maximum|minimum|clip|round)")
CONTEXT = 60  # characters shown around an edit

warnings.filterwarnings("ignore", module="<variant>")  # a slip can be nonsense, such as 1[:r]


@dataclass(frozen=True)
class Edit:
    start: int
    end: int
    new: str
    line: int
    before: str  # the text around it, to show
    after: str
    is_repeated: bool = False  # further on, where the text is alike

    def shown(self) -> tuple[str, str]:
        """Before and after, with no needless brackets."""
        more = ", …" if self.is_repeated else ""
        return _tidy(self.before) + more, _tidy(self.after) + more


def _tidy(text: str) -> str:
    if not text:
        return text
    target, expression = re.fullmatch(r"(?s)(\w+ *[-+*/]?=(?!=) *)?(.*)", text).groups("")  # type: ignore[union-attr]
    try:
        return target + ast.unparse(ast.parse(f"({expression}\n)", "<variant>", "eval"))
    except SyntaxError:
        return " ".join(text.split())


def _difference(old: str, new: str) -> tuple[str, str]:
    """The words and signs that an edit takes out, and those that it puts in."""
    before, after = (Counter(re.findall(r"\w+|[^\w\s(),]+", text)) for text in (old, new))
    removed, added = (" ".join(sorted(words.elements())) for words in (before - after, after - before))
    # Only a function or an option is the same slip whatever it is applied to.
    is_general = any(_confused(word) or word == "ddof" for word in f"{removed} {added}".split())
    return (removed, added) if is_general else (old, new)


def _confused(name: str) -> list[str]:
    return [other for group in map(str.split, CONFUSED) if name in group for other in group if other != name]


def _signs(operator: ast.AST) -> list[str]:
    """Its own, then those that it is mistaken for."""
    return OPERATORS.get(type(operator), "").split()


def _sizes(tree: ast.AST) -> tuple[set[ast.AST], set[str]]:
    """The expressions and the names that decide how large an array or a loop is."""
    found: list[ast.AST] = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Call):
            function = ast.unparse(node.func)
            named = [word.value for word in node.keywords if word.arg in ("size", "shape")]
            found += node.args if SIZED.fullmatch(function) else named or node.args[-1:] * bool(DRAWS.match(function))
    names = {name for node in found for name in _counts(node)}
    assignments = [node for node in ast.walk(tree) if isinstance(node, ast.Assign)]
    for node in sorted(assignments, key=lambda node: -node.lineno):
        if names & set(_counts(node.targets[0])) or LENGTH.fullmatch(ast.unparse(node.value)):
            found.append(node.value)
            names.update(_counts(node.value))
    return set(found), names


def _counts(node: ast.AST) -> Iterator[str]:
    """The names whose values `node` works with: not those of arrays that it only measures."""
    if isinstance(node, ast.Name):
        yield node.id
    elif not LENGTH.fullmatch(ast.unparse(node)):
        for child in ast.iter_child_nodes(node):
            yield from _counts(child)


class Source:
    """One function, or one assignment."""

    def __init__(self, text: str) -> None:
        self.text, self.tree = text, ast.parse(text, "<variant>").body[0]
        self.lines = text.split("\n")
        self.offsets = [0, *accumulate(len(line) + 1 for line in self.lines)]
        self.parents = {child: node for node in ast.walk(self.tree) for child in ast.iter_child_nodes(node)}
        self.parameters = [node.arg for node in ast.walk(self.tree) if isinstance(node, ast.arg)]
        self.stored = [n for n in ast.walk(self.tree) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
        self.sizes, self.counts = _sizes(self.tree)
        self.nodes = sorted(self._expressions(self.tree), key=lambda node: -node.lineno)

    def _expressions(self, node: ast.AST) -> Iterator[ast.expr]:
        """Those whose value counts: not a function's name, a target, a text or a size.

        Nor a branch's condition or a guard's bound: these could be moved just past the inputs, and mend nothing.
        """
        match node:
            case ast.FunctionDef(body=body):
                parts: Sequence[ast.AST] = body
            case ast.If(_, body, orelse) | ast.While(_, body, orelse):
                parts = [*body, *orelse]
            case ast.IfExp(_, one, other):
                parts = [one, other]
            case ast.Expr():
                return
            case ast.Call(function, args) if GUARDS.fullmatch(ast.unparse(function)):
                parts = [argument for argument in args if not isinstance(argument, ast.Constant)]
            case ast.Call(function, args, keywords):
                parts = [*args, *keywords, *([function.value] if isinstance(function, ast.Attribute) else [])]
            case ast.Assign(value=value) | ast.AnnAssign(value=ast.expr() as value):
                parts = [value]
            case ast.Constant(str() | None) | ast.JoinedStr() | ast.Raise() | ast.Assert() | ast.Name(ctx=ast.Store()):
                return
            case ast.Name(name) if name not in self.parameters and isinstance(self.parents[node], ast.Attribute):
                if all(name != target.id for target in self.stored):
                    return  # a module
                parts = []
            case _:
                parts = list(ast.iter_child_nodes(node))
        if node not in self.sizes:
            if isinstance(node, ast.expr):
                yield node
            for part in parts:
                yield from self._expressions(part)

    def _span(self, node: ast.expr | ast.stmt) -> tuple[int, int]:
        def offset(line: int, column: int) -> int:  # the tree's columns count bytes
            return self.offsets[line - 1] + len(self.lines[line - 1].encode()[:column].decode())

        return offset(node.lineno, node.col_offset), offset(node.end_lineno or 0, node.end_col_offset or 0)

    def _of(self, node: ast.expr | ast.stmt) -> str:
        return self.text[slice(*self._span(node))]

    def _whole(self, node: ast.expr) -> str:
        return f"({self._of(node)})"

    def _names(self, node: ast.expr) -> list[str]:
        earlier = (target.id for target in self.stored if target.lineno < node.lineno)
        return list(dict.fromkeys([*self.parameters, *earlier]))

    def _size(self, node: ast.expr) -> str:
        """The sample's, as it would be written at `node`."""
        lengths = [*re.findall(r"len\(\w+\)", self.text), *(f"len({name})" for name in self.parameters), "1"]
        return "n" if "n" in self._names(node) else str(lengths[0])

    def _edits(self, node: ast.expr, texts: Iterator[str]) -> Iterator[Edit]:
        around: ast.expr | ast.stmt = node
        while isinstance(parent := self.parents.get(around), ast.expr | ast.Assign | ast.AugAssign):
            if isinstance(parent, ast.List | ast.Tuple | ast.Lambda) or (
                around is not node and len(self._of(parent)) > CONTEXT
            ):
                break
            around = parent
        (start, end), (first, last) = self._span(node), self._span(around)
        for text in dict.fromkeys(texts):
            new = text if isinstance(node, ast.Slice) else f"({text})"
            after = self.text[first:start] + new + self.text[end:last]
            yield Edit(start, end, new, node.lineno, self.text[first:last], after)

    def _each(self, kind: Callable[[ast.expr], Iterator[str]]) -> Iterator[Edit]:
        return (edit for node in self.nodes for edit in self._edits(node, kind(node)))

    def _in_operation(self, node: ast.BinOp) -> Iterator[str]:
        own, *others = _signs(node.op)
        a, b = self._whole(node.left), self._whole(node.right)
        yield from [*(f"{a} {other} {b}" for other in others), a, b]
        if own not in "+*":
            yield f"{b} {own} {a}"
        for side in (node.left, node.right):
            if isinstance(side, ast.BinOp) and (inner := _signs(side.op)):
                c, d = self._whole(side.left), self._whole(side.right)
                yield from (self._of(part) for part in (side.left, side.right) if isinstance(part, ast.Name))
                if side is node.left:  # a bracket lost, misplaced, or taken term by term
                    yield from [f"{self._of(side)} {own} {b}", f"{c} {inner[0]} ({d} {own} {b})"]
                    yield from [f"{c} {own} {b} {inner[0]} {d} {own} {b}"] if inner[0] in "+-" else []
                else:
                    yield from [f"{a} {own} {self._of(side)}", f"({a} {own} {c}) {inner[0]} {d}"]
        if isinstance(node.left, ast.Call) and len(node.left.args) == 1:  # the bracket of f(a) * b closes later
            yield f"{self._of(node.left.func)}({self._whole(node.left.args[0])} {own} {b})"

    def _in_call(self, node: ast.Call) -> Iterator[str]:
        function, given = self._of(node.func), list(map(self._whole, node.args))
        words = [f"{word.arg}={self._of(word.value)}" for word in node.keywords if word.arg]
        for name in re.findall(r"\w+(?=\.\w+$|$)", function):
            for other in _confused(name):
                renamed = re.sub(rf"\b{name}(?=\.\w+$|$)", other, function)
                # A t law needs its degrees of freedom, and a normal has none.
                kept = {"t": [*given[:1], f"{self._size(node)} - 1"], "norm": given[:1]}.get(other, given + words)
                yield f"{other if other == 'trigamma' else renamed}({', '.join(kept)})"
        variants = [given + words[:k] + words[k + 1 :] for k in range(len(words))]
        variants += [[*given, "ddof=1"], [*given, "ddof=0"]] if function.endswith(("var", "std", "cov")) else []
        variants += [[*given, *words, "ddof=1"]] if words and function.endswith(("var", "std")) else []
        variants += [given[::-1] + words] if len(given) == 2 else []
        yield from (f"{function}({', '.join(variant)})" for variant in variants)
        yield from given if GUARDS.fullmatch(function) else []
        if not given and isinstance(node.func, ast.Attribute):
            yield self._whole(node.func.value)
        elif len(given) == 1:
            yield from [given[0], f"1 / {given[0]}"]
            if isinstance(inside := node.args[0], ast.BinOp) and (sign := _signs(inside.op)):
                a, b = self._whole(inside.left), self._whole(inside.right)
                yield from [f"{function}{a} {sign[0]} {b}", f"{function}{a} {sign[0]} {function}{b}"]

    def _miswritten(self, node: ast.expr) -> Iterator[str]:
        match node:
            case ast.Constant(bool(value)):
                yield str(not value)
            case ast.Constant(int(value)):
                others = [value + 1, value - 1, 2 * value, value / 2, -value, 1]
                yield from (repr(other) for other in others if other or abs(value) == 1)
            case ast.Constant(float(value)):
                levels = [1 - value, (1 + value) / 2, 2 * value - 1] if 0 < value < 1 else []
                yield from (f"{other:.15g}" for other in [2 * value, value / 2, -value, 1, 1 / (value or 1), *levels])
            case ast.IfExp(_, one, other):
                yield from map(self._whole, (one, other))
            case ast.BinOp(op=operator) if _signs(operator):
                yield from self._in_operation(node)
            case ast.Compare(left, [operator], [right]):
                yield from (f"{self._whole(left)} {other} {self._whole(right)}" for other in _signs(operator)[1:])
            case ast.Call():
                yield from self._in_call(node)
            case ast.UnaryOp(operand=inner) | ast.Attribute(inner, "T") | ast.Subscript(inner):
                yield self._whole(inner)
            case ast.Slice(lower, upper) if edge := lower or upper:
                bound = self._whole(edge)
                yield from [f":{bound}", f"{bound}:", f"-{bound}:", f":-{bound}", f"1:{bound}", f"1:{bound} + 1", ":"]

    def _misnamed(self, node: ast.expr) -> Iterator[str]:
        if isinstance(node, ast.Name | ast.Constant) or LENGTH.fullmatch(self._of(node)):
            yield from (name for name in [*self._names(node), "1"] if name != self._of(node))
        if LENGTH.fullmatch(self._of(node)):  # all the observations, for those that count
            yield from (f"{name}.sum()" for name in self.parameters)
        elif isinstance(node, ast.Call) and self._of(node.func).endswith("sum"):
            yield self._size(node)

    def _swapped(self, node: ast.expr) -> Iterator[str]:
        if isinstance(node, ast.BinOp):
            words = re.split(r"(\w+)", self._of(node))
            for one, other in combinations([name for name in self._names(node) if name in words], 2):
                yield "".join({one: other, other: one}.get(word, word) for word in words)

    def _tweaked(self, tweaks: Callable[[ast.expr], Sequence[str]]) -> Iterator[Edit]:
        def tweaked(node: ast.expr) -> Iterator[str]:
            if not isinstance(node, ast.Slice | ast.List | ast.Tuple | ast.Lambda | ast.Constant | ast.Starred):
                yield from (re.sub(r"\b_\b", "\0", tweak).replace("\0", self._whole(node)) for tweak in tweaks(node))

        return self._each(tweaked)

    def _with_factors(self, node: ast.expr) -> list[str]:
        names, n = self._names(node), self._size(node)
        factors = [f"_ {sign} {name}" for name in dict.fromkeys([n, *names]) for sign in "*/-+"]
        return [*RARE_TWEAKS, f"_ * {n} / ({n} - 1)", f"_ * ({n} - 1) / {n}", *factors]

    def _misread(self) -> Iterator[Edit]:
        """An argument that is taken, throughout, for something else."""
        if isinstance(self.tree, ast.FunctionDef):
            start = self._span(self.tree.body[0])[0]
            given = [argument.arg for argument in self.tree.args.args if argument.arg not in self.counts]
            pairs = [(name, reading.replace("_", name)) for name in given for reading in READ_AS]
            pairs += [(f"{one}, {other}", f"{other}, {one}") for one, other in combinations(given, 2)]
            indent = " " * self.tree.body[0].col_offset
            yield from (Edit(start, start, f"{name} = {new}\n{indent}", 1, name, new) for name, new in pairs)

    def _accumulated(self) -> Iterator[Edit]:
        for node in ast.walk(self.tree):
            if isinstance(node, ast.AugAssign):
                for sign in [*_signs(node.op)[1:], ""]:
                    new = f"{self._of(node.target)} {sign}= {self._of(node.value)}"
                    yield Edit(*self._span(node), new, node.lineno, self._of(node), new)

    def _left_out(self) -> Iterator[Edit]:
        """A step that only alters what is there: `x = f(x)`, `x.sort()`, or an `if` with no `else`."""
        for node in ast.walk(self.tree):
            match node:
                case ast.Assign([ast.Name(name)], value) if not re.search(rf"\b{name}\b", self._of(value)):
                    continue
                case ast.Assign([ast.Name()]) | ast.AugAssign() | ast.Expr(ast.Call()) | ast.If(orelse=[]):
                    yield Edit(*self._span(node), "pass", node.lineno, self._of(node).partition("\n")[0], "")

    def _everywhere(self, once: Sequence[Edit]) -> Iterator[Edit]:
        """The same slip wherever the same text stands: in both halves of a symmetric matrix, or for both groups."""
        alike: dict[tuple[str, str], list[Edit]] = {}
        for edit in once:
            alike.setdefault(_difference(self.text[edit.start : edit.end], edit.new), []).append(edit)
        for group in alike.values():
            first, *rest = edits = sorted(group, key=lambda edit: edit.start)
            if rest and all(one.end <= other.start for one, other in pairwise(edits)):
                new = first.new + "".join(
                    self.text[one.end : other.start] + other.new for one, other in pairwise(edits)
                )
                yield replace(first, end=edits[-1].end, new=new, is_repeated=True)

    def edits(self, rarity: int) -> Iterator[Edit]:
        """Several may give the same numbers, so they come in RARITIES, the likeliest kinds first."""
        if rarity == 0:
            miswritten = list(self._each(self._miswritten))
            return chain(self._left_out(), miswritten, self._accumulated(), self._everywhere(miswritten))
        if rarity == 1:
            tweaked = self._tweaked(lambda node: TWEAKS)
            return chain(self._each(self._misnamed), tweaked, self._misread(), self._each(self._swapped))
        return self._tweaked(self._with_factors)


RARITIES = range(3)
