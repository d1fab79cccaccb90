"""The beta distribution. Check it with `wilks verify --model examples/beta.py`."""

from math import inf


class Beta:
    parameters = {"a": (0, inf), "b": (0, inf)}
    support = (0, 1)
    start = (2, 3)

    def log_density(self, xp, x, a, b):
        log_beta = xp.lgamma(a) + xp.lgamma(b) - xp.lgamma(a + b)
        return (a - 1) * xp.log(x) + (b - 1) * xp.log1p(-x) - log_beta

    # The rest is derived by hand. Each piece is optional, and each is checked against its definition.

    def score(self, xp, x, a, b):
        both = xp.digamma(a + b)
        return [xp.log(x) - xp.digamma(a) + both, xp.log1p(-x) - xp.digamma(b) + both]

    def hessian(self, xp, x, a, b):
        both = xp.trigamma(a + b)
        return [[both - xp.trigamma(a), both], [both, both - xp.trigamma(b)]]

    def information(self, xp, a, b):
        both = xp.trigamma(a + b)
        return [[xp.trigamma(a) - both, -both], [-both, xp.trigamma(b) - both]]

    def sample(self, rng, size, a, b):
        return rng.beta(a, b, size)
