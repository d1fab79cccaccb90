"""The named laws, as textbooks print them. Where books differ, the commoner reading comes first."""

from typing import NamedTuple

from wilks.notes.parsing.notation import LAWS


class Law(NamedTuple):
    arguments: str  # the kinds of a and b: r is real, + positive, u between 0 and 1, n a whole number
    support: str  # its two ends
    density: str
    discrete: bool = False
    reading: str = ""


_LINE = r"-\infty, \infty"
_POSITIVE = _COUNTS = r"0, \infty"
_NORMAL = r"\exp(-(x-a)^2 / (2b)) / \sqrt{2 \pi b}"
_RATE, _SCALE = "The law's parameter is read as a rate.", "The law's parameter is read as a scale."
_TRIALS, _FAILURES = "The law is read as counting trials.", "The law is read as counting failures."
_VARIANCE = "The normal law's second argument is read as the variance."
_DEVIATION = "The normal law's second argument is read as the standard deviation."

TABLE = {
    "normal": [
        Law("r+", _LINE, _NORMAL, False, _VARIANCE),
        Law("r+", _LINE, _NORMAL.replace("b", "b^2"), False, _DEVIATION),
    ],
    "lognormal": [Law("r+", _POSITIVE, r"\exp(-(\log(x)-a)^2 / (2b)) / (x \sqrt{2 \pi b})")],
    "bernoulli": [Law("u", "0, 1", "a^x (1-a)^{1-x}", True)],
    "binomial": [Law("nu", "0, a", r"\binom{a}{x} b^x (1-b)^{a-x}", True)],
    "poisson": [Law("+", _COUNTS, r"a^x \exp(-a) / x!", True)],
    "geometric": [
        Law("u", r"1, \infty", "a (1-a)^{x-1}", True, _TRIALS),
        Law("u", _COUNTS, "a (1-a)^x", True, _FAILURES),
    ],
    "negative_binomial": [
        Law("nu", _COUNTS, r"\binom{x+a-1}{x} b^a (1-b)^x", True, _FAILURES),
        Law("nu", r"a, \infty", r"\binom{x-1}{a-1} b^a (1-b)^{x-a}", True, _TRIALS),
        Law("nu", _COUNTS, r"\binom{x+a-1}{x} b^x (1-b)^a", True, "The law is read as counting successes."),
    ],
    "exponential": [
        Law("+", _POSITIVE, r"a \exp(-a x)", False, _RATE),
        Law("+", _POSITIVE, r"\exp(-x/a) / a", False, _SCALE),
    ],
    "gamma": [
        Law("++", _POSITIVE, r"b^a x^{a-1} \exp(-b x) / \Gamma(a)", False, _RATE),
        Law("++", _POSITIVE, r"x^{a-1} \exp(-x/b) / (b^a \Gamma(a))", False, _SCALE),
    ],
    "inverse_gamma": [Law("++", _POSITIVE, r"b^a x^{-a-1} \exp(-b/x) / \Gamma(a)")],
    "beta": [Law("++", "0, 1", r"x^{a-1} (1-x)^{b-1} \Gamma(a+b) / (\Gamma(a) \Gamma(b))")],
    "uniform": [Law("rr", "a, b", "1 / (b-a)")],
    "cauchy": [Law("r+", _LINE, r"b / (\pi (b^2 + (x-a)^2))")],
    "laplace": [Law("r+", _LINE, r"\exp(-|x-a| / b) / (2b)")],
    "logistic": [Law("r+", _LINE, r"1 / (4b (\cosh((x-a) / (2b)))^2)")],
    "weibull": [
        Law("++", _POSITIVE, r"(a/b) (x/b)^{a-1} \exp(-(x/b)^a)", False, _SCALE),
        Law("++", _POSITIVE, r"(b/a) (x/a)^{b-1} \exp(-(x/a)^b)", False, "The law's shape is read as coming second."),
        Law("++", _POSITIVE, r"a b x^{a-1} \exp(-b x^a)", False, _RATE),
    ],
    "rayleigh": [Law("+", _POSITIVE, r"x \exp(-x^2 / (2a^2)) / a^2")],
    "pareto": [
        Law("++", r"a, \infty", "b a^b / x^{b+1}", False, "The law's shape is read as coming second."),
        Law("++", r"b, \infty", "a b^a / x^{a+1}", False, _SCALE),
    ],
    "chi_squared": [Law("n", _POSITIVE, r"x^{a/2-1} \exp(-x/2) / (2^{a/2} \Gamma(a/2))")],
    "t": [Law("n", _LINE, r"(1 + x^2/a)^{-(a+1)/2} \Gamma((a+1)/2) / (\sqrt{a \pi} \Gamma(a/2))")],
    "f": [
        Law("nn", _POSITIVE, r"\sqrt{(a x)^a b^b / (a x+b)^{a+b}} \Gamma((a+b)/2) / (x \Gamma(a/2) \Gamma(b/2))"),
    ],
}


def readings(spelling: str, arguments: int) -> list[Law]:
    """What a name with so many arguments can mean: B(p) is Bernoulli's law, and B(n, p) the binomial."""
    families = {family for name, family in LAWS.items() if name.lower() == spelling.lower()}
    families |= {"B": {"bernoulli"}, "Be": {"beta"}}.get(spelling, set())
    return [law for family in sorted(families) for law in TABLE.get(family, []) if len(law.arguments) == arguments]
