"""A stationary AR(1), given its first value. Check it with `wilks verify --model examples/ar1.py`."""

from math import inf


class AR1:
    parameters = {"phi": (-1, 1), "v": (0, inf)}
    columns = ("x",)
    start = (0.6, 2)

    def log_likelihood(self, xp, x, phi, v):
        return -xp.sum(xp.log(v) + (x[..., 1:] - phi * x[..., :-1]) ** 2 / v) / 2

    def information(self, xp, x, phi, v):
        steps = xp.count(x) - 1
        return [[steps / (1 - phi**2), 0], [0, steps / (2 * v**2)]]

    def mle(self, xp, x):
        now, before = x[..., 1:], x[..., :-1]
        phi = xp.sum(now * before) / xp.sum(before**2)
        return [phi, xp.mean((now - phi * before) ** 2)]

    def sample(self, rng, size, phi, v):
        x = rng.normal(0, v**0.5, size)
        x[..., 0] /= (1 - phi**2) ** 0.5
        for t in range(1, size[-1]):
            x[..., t] += phi * x[..., t - 1]
        return {"x": x}
