"""EM for a mixture of two Poissons. Check it with `wilks verify --model examples/poisson_mixture.py`."""

from math import inf


class PoissonMixture:
    parameters = {"w": (0, 1), "a": (0, inf), "b": (0, inf)}
    support, discrete, latent = (0, inf), True, (0, 1)
    start = (0.4, 1.5, 6)

    def log_joint(self, xp, x, z, w, a, b):
        weight, rate = (w, a) if z == 0 else (1 - w, b)
        return xp.log(weight) + x * xp.log(rate) - rate - xp.lgamma(x + 1)

    def posterior(self, xp, x, z, w, a, b):
        odds = (1 - w) / w * (b / a) ** x * xp.exp(a - b)  # of class 1
        return odds**z / (1 + odds)

    def em_step(self, xp, x, w, a, b):
        first, second = (self.posterior(xp, x, z, w, a, b) for z in (0, 1))
        return [xp.mean(first), xp.sum(first * x) / xp.sum(first), xp.sum(second * x) / xp.sum(second)]

    def sample(self, rng, size, w, a, b):
        return rng.poisson(b + (a - b) * (rng.random(size) < w))
