"""A section's model, and the quantities of likelihood theory that follow from it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from wilks.notes.meaning.coordinates import at_maximum, derivative, pivot, solved
from wilks.notes.meaning.tree import ONE, Expr, at, function, item, matrix, mean, named, symbol, total
from wilks.notes.steps import Remark, Unreadable

INDEX = symbol("i")


@dataclass(frozen=True)
class Distribution:
    """The law of item i of a sample."""

    sample: str
    density: Expr
    low: Expr
    high: Expr
    discrete: bool

    @property
    def observation(self) -> Expr:
        return item(self.sample, INDEX)


@dataclass
class Model:
    laws: list[Distribution] = field(default_factory=list)
    sizes: dict[str, Expr] = field(default_factory=dict)  # of the random samples and the covariates
    kinds: dict[str, str] = field(default_factory=dict)  # of the parameters and constants, as in the table of laws
    coordinates: list[Expr] = field(default_factory=list)  # the parameters as the model prints them: σ², not σ
    stated: Expr | None = None  # a log-likelihood that is given with no law
    errors: dict[str, Expr] = field(default_factory=dict)  # a regression's εᵢ
    fixed: dict[str, Expr] = field(default_factory=dict)  # a multinomial's n, k and pⱼ
    reading: str = ""
    lacking: Remark | None = None  # why the model that is stated could not be read

    @property
    def parameters(self) -> list[str]:
        return [name for name, kind in self.kinds.items() if kind != "n"]

    @property
    def size(self) -> Expr:
        return next(iter(self.sizes.values()), symbol("n"))

    @property
    def covariates(self) -> list[str]:
        return [name for name in self.sizes if all(law.sample != name for law in self.laws)]

    @property
    def log_likelihood(self) -> Expr:
        if self.stated:
            return self.stated
        self.require_laws()
        return Expr("add", tuple(total(function("log", law.density), self.sizes[law.sample]) for law in self.laws))

    @property
    def log_density(self) -> Expr:
        return function("log", self.laws[0].density) if self.laws else self.log_likelihood

    def require_laws(self) -> None:
        if self.lacking:
            raise Unreadable("{cause}", cause=self.lacking)
        if not self.laws:
            raise Unreadable(r"No formula gives the model. A comment such as wilks: X_i \sim N(\mu, \sigma^2) would.")

    def fitted(self, body: Expr, free: Sequence[str], objective: Expr | None = None) -> Expr:
        """`body` at the maximum over `free`. A parameter that ends the support goes to the nearest observation."""
        edges = {
            end.name: total(law.observation, self.sizes[law.sample], extreme)
            for law in self.laws
            for end, extreme in ((law.low, "least"), (law.high, "greatest"))
            if end.op == "symbol" and end.name in free
        }
        if any((law.low.symbols | law.high.symbols) & (set(free) - set(edges)) for law in self.laws):
            raise Unreadable("The maximum was not found.")
        inner = [name for name in free if name not in edges]
        body = at_maximum(body, objective or self.log_likelihood, inner)
        return at(body, {name: at(edge, {"i": ONE}) for name, edge in edges.items()})

    def held(self, body: Expr, coordinates: Sequence[Expr], free: Sequence[str]) -> Expr:
        """`body` at the maximum with the coordinates held where they are."""
        pivots = [pivot(coordinate) for coordinate in coordinates]
        others = [name for name in free if name not in pivots]
        ties = {pivot(c): solved(c, symbol(f"·{pivot(c)}")) for c in coordinates if len(c.symbols) > 1}
        inner = self.fitted(at(body, ties), others, at(self.log_likelihood, ties))
        return at(inner, {f"·{pivot(c)}": c for c in coordinates if len(c.symbols) > 1})

    def information(self, rows: Sequence[Expr], columns: Sequence[Expr], *, whole: bool) -> Expr:
        """E ss′, of the sample or of one observation."""
        self.require_laws()
        if any((law.low.symbols | law.high.symbols) & set(self.parameters) for law in self.laws):
            raise Unreadable("The support depends on a parameter, so the information is not defined.")

        def entry(a: Expr, b: Expr, law: Distribution) -> Expr:
            log_density = function("log", law.density)
            one = mean(derivative(log_density, a) * derivative(log_density, b))
            if not whole:
                return one
            return total(one, self.sizes[law.sample]) if self.covariates else self.sizes[law.sample] * one

        laws = self.laws if whole else self.laws[:1]
        entries = [[Expr("add", tuple(entry(a, b, law) for law in laws)) for b in columns] for a in rows]
        return named("I", matrix(entries))


def gradient(body: Expr, coordinates: Sequence[Expr]) -> Expr:
    return matrix([[derivative(body, coordinate)] for coordinate in coordinates])


def hessian(body: Expr, coordinates: Sequence[Expr]) -> Expr:
    return matrix([[derivative(derivative(body, a), b) for b in coordinates] for a in coordinates])
