"""The bivariate normal and Fisher's z. Check it with `wilks verify --model examples/bivariate_normal.py`."""

from math import inf


class BivariateNormal:
    parameters = {"mx": (-inf, inf), "my": (-inf, inf), "sx": (0, inf), "sy": (0, inf), "rho": (-1, 1)}
    columns = ("x", "y")

    def log_likelihood(self, xp, x, y, mx, my, sx, sy, rho):
        u, v = (x - mx) / sx, (y - my) / sy
        return -xp.sum(xp.log(sx * sy) + xp.log(1 - rho**2) / 2 + (u**2 - 2 * rho * u * v + v**2) / (2 - 2 * rho**2))

    def mle(self, xp, x, y):
        dx, dy = x - xp.mean(x), y - xp.mean(y)
        sx, sy = xp.sqrt(xp.mean(dx**2)), xp.sqrt(xp.mean(dy**2))
        return [xp.mean(x), xp.mean(y), sx, sy, xp.mean(dx * dy) / (sx * sy)]

    def estimand(self, xp, mx, my, sx, sy, rho):
        return xp.log((1 + rho) / (1 - rho)) / 2

    def asymptotic_variance(self, xp, x, y, mx, my, sx, sy, rho):
        return 1 / xp.count(x)

    def sample(self, rng, size, mx, my, sx, sy, rho):
        u, e = rng.normal(size=size), rng.normal(size=size)
        return {"x": mx + sx * u, "y": my + sy * (rho * u + (1 - rho**2) ** 0.5 * e)}
