"""Logistic regression on one covariate. Check it with `wilks verify --model examples/logistic_regression.py`."""

from math import inf


class LogisticRegression:
    parameters = {"alpha": (-inf, inf), "beta": (-inf, inf)}
    columns = ("x", "y")
    one_peak = True

    def log_likelihood(self, xp, x, y, alpha, beta):
        eta = alpha + beta * x
        return xp.sum(y * eta - xp.softplus(eta))

    def score(self, xp, x, y, alpha, beta):
        residual = y - 1 / (1 + xp.exp(-alpha - beta * x))
        return [xp.sum(residual), xp.sum(residual * x)]

    def information(self, xp, x, y, alpha, beta):
        p = 1 / (1 + xp.exp(-alpha - beta * x))
        w = p * (1 - p)
        return [[xp.sum(w), xp.sum(w * x)], [xp.sum(w * x), xp.sum(w * x**2)]]

    def sample(self, rng, size, alpha, beta):
        x = rng.normal(size=size)
        return {"x": x, "y": rng.logistic(size=size) < alpha + beta * x}
