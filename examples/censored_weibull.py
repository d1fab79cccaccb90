"""Weibull lifetimes, censored at random. Check it with `wilks verify --model examples/censored_weibull.py`."""

from math import inf


class CensoredWeibull:
    parameters = {"k": (0, inf), "scale": (0, inf)}
    columns = ("time", "event")
    start = (1.5, 2)

    def log_likelihood(self, xp, time, event, k, scale):
        log_hazard = xp.log(k / scale) + (k - 1) * xp.log(time / scale)
        return xp.sum(event * log_hazard - (time / scale) ** k)

    def score(self, xp, time, event, k, scale):
        excess = event - (time / scale) ** k
        return [xp.sum(event / k + excess * xp.log(time / scale)), -k / scale * xp.sum(excess)]

    def profile(self, xp, time, event, k):  # the best scale has scale**k = Σ time**k / Σ event
        return xp.sum(event) * xp.log(k / xp.sum(time**k)) + (k - 1) * xp.sum(event * xp.log(time))

    def sample(self, rng, size, k, scale):
        life, follow_up = scale * rng.weibull(k, size), rng.uniform(1, 5, size)
        return {"time": life.clip(max=follow_up), "event": life <= follow_up}
