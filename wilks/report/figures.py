"""The report's figures, each drawn from numbers that a claim kept in its record."""

import io
import warnings
from base64 import b64encode
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.special import chdtri

import fast
from wilks.language import Say, speaker
from wilks.verification.result import Record

BLUE, ORANGE, GREY = "#1f5fa8", "#c8551b", "#8a929c"
STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",  # text is left to the reader's fonts, which have the Hangul that matplotlib's lack
    "svg.hashsalt": "wilks",
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "legend.fontsize": 8,
}


def surface(axes: Axes, data: Any, t: Say) -> None:
    x, model = data["x"], fast.Gamma()
    fit, shapes = fast.fit(model, x), _shapes(x)
    ridge = fast.fit(model, x, fixed={"shape": shapes}).theta
    grid = np.stack(np.meshgrid(shapes, np.linspace(0.7 * ridge[-1, 1], 1.1 * ridge[0, 1], 120)), axis=-1)
    drop = 2 * (fit.log_likelihood - fast.log_likelihood(model, x, grid))
    axes.contour(grid[..., 0], grid[..., 1], drop, levels=[1, 4, 9, 16, 36], colors=GREY, linewidths=0.7)
    axes.plot(*ridge.T, color=BLUE, label=t("ridge: the best scale for each shape"))
    axes.plot(*fit.theta, "o", color=ORANGE, label="MLE")
    axes.set(xlabel=t("shape"), ylabel=t("scale"))


def profile(axes: Axes, data: Any, t: Say) -> None:
    x, model = data["x"], fast.Gamma()
    fit, shapes, cutoff = fast.fit(model, x), _shapes(x), float(chdtri(1, 0.05))
    interval, half = fast.profile_interval(model, x, "shape"), np.sqrt(cutoff) * fit.stderr[0]
    axes.plot(shapes, fast.lr_test(model, x, {"shape": shapes}).statistic, color=BLUE, label=t("profile"))
    axes.plot(shapes, fast.wald_test(model, x, {"shape": shapes}).statistic, "--", color=ORANGE, label="Wald")
    axes.axhline(cutoff, color=GREY, linewidth=0.7)
    axes.plot([interval.low, interval.high], [-0.6, -0.6], color=BLUE, linewidth=3)
    axes.plot([fit.theta[0] - half, fit.theta[0] + half], [-1.2, -1.2], color=ORANGE, linewidth=3)
    axes.set(xlabel=t("shape"), ylabel="Λ", ylim=(-1.7, 9))


def nuisance(axes: Axes, data: Any, t: Say) -> None:
    (shape, scale), information = data["theta"], data["n"] * np.array(data["information"])
    axes.plot(*np.transpose(data["free"]), ".", color=BLUE, alpha=0.3, markersize=3)
    axes.plot(*_ellipse(data["theta"], np.linalg.inv(information)), color=BLUE, label=t("scale unknown"))
    half = np.sqrt(chdtri(1, 0.05) / information[0, 0])
    axes.plot(data["known"], np.full(len(data["known"]), scale), "|", color=ORANGE, alpha=0.15)
    axes.plot([shape - half, shape + half], [scale, scale], color=ORANGE, linewidth=3, label=t("scale known"))
    axes.set(xlabel=t("shape"), ylabel=t("scale"))


def distance(axes: Axes, data: Any, t: Say) -> None:
    for label, curve in data.items():
        n, gap, rate = np.array(curve["n"]), curve["distance"], curve["rate"]
        (dots,) = axes.loglog(n, gap, "o", markersize=3.5, label=f"{t(label)}: {'1/n' if rate == 1 else '1/√n'}")
        axes.loglog(n, gap[-1] * (n[-1] / n) ** rate, color=dots.get_color(), linewidth=0.7)
    axes.set(xlabel="n", ylabel=t("distance to the limit law"))


def neyman_scott(axes: Axes, data: Any, t: Say) -> None:
    axes.semilogx(data["pairs"], data["estimate"], color=BLUE, label="MLE")
    axes.axhline(data["sigma2"], color=ORANGE, label="σ²")
    axes.axhline(data["sigma2"] / 2, color=GREY, linestyle="--", linewidth=0.8, label="σ²/2")
    axes.set(xlabel=t("pairs"), ylim=(0, 1.3 * data["sigma2"]))


def coefficients(axes: Axes, data: Any, t: Say) -> None:
    _joint_law(axes, data, "intercept", xbar=0)
    axes.set(xlabel=t("intercept"), ylabel=t("slope"))


def centred_coefficients(axes: Axes, data: Any, t: Say) -> None:
    _joint_law(axes, data, "centred_intercept", xbar=data["xbar"])
    axes.set(xlabel=t("centred intercept"), ylabel=t("slope"))


def _joint_law(axes: Axes, data: Any, intercept: str, xbar: float) -> None:
    shift = np.array([[1, xbar], [0, 1]])
    axes.plot(data[intercept], data["slope"], ".", color=BLUE, alpha=0.35, markersize=3)
    axes.plot(*_ellipse(shift @ [data["alpha"], data["beta"]], shift @ data["covariance"] @ shift.T), color=ORANGE)


def _shapes(x: list[float]) -> Any:
    interval = fast.profile_interval(fast.Gamma(), x, "shape", level=0.998)
    return np.linspace(interval.low, interval.high, 120)


def _ellipse(centre: Any, covariance: Any) -> Any:
    """The edge of a bivariate normal's 95% region."""
    angle = np.linspace(0, 2 * np.pi, 120)
    circle = np.sqrt(chdtri(2, 0.05)) * np.array([np.cos(angle), np.sin(angle)])
    return np.reshape(centre, (2, 1)) + np.linalg.cholesky(covariance) @ circle


@dataclass(frozen=True)
class Plot:
    kept: str  # the name under which a claim kept the numbers
    draw: Callable[[Axes, Any, Say], None]
    caption: str

    def image(self, data: Any, lang: str) -> str:
        """The figure as a data URL."""
        with matplotlib.rc_context(STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing from font")
            figure, svg = Figure(figsize=(3.7, 3), layout="constrained"), io.BytesIO()
            axes = figure.add_subplot()
            self.draw(axes, data, speaker(lang))
            if axes.get_legend_handles_labels()[1]:
                figure.legend(loc="outside upper left", ncols=1 if self.draw is distance else 3)
            figure.savefig(svg, format="svg", transparent=True, metadata={"Date": None, "Creator": None})
        return "data:image/svg+xml;base64," + b64encode(svg.getvalue()).decode()


PLOTS = [
    Plot("profile-sample", surface, "Contours of a gamma log-likelihood. The profile is the height along the ridge."),
    Plot(
        "profile-sample",
        profile,
        "The profile is skewed and Wald's parabola is not. The bars are the two 95% intervals for the shape.",
    ),
    Plot(
        "nuisance-ellipse",
        nuisance,
        "Simulated gamma estimates and their 95% regions. With the scale known, the ellipse shrinks to the bar.",
    ),
    Plot(
        "distance-to-limit",
        distance,
        "The largest gap between the exact distribution function and its limit. Each line has the stated rate.",
    ),
    Plot(
        "neyman-scott",
        neyman_scott,
        "Neyman–Scott: with a new mean for every pair, the estimate settles on half the true variance.",
    ),
    Plot(
        "regression-joint-law",
        coefficients,
        "Simulated coefficients and the 95% ellipse of their law. With x̄ ≠ 0 they are correlated.",
    ),
    Plot("regression-joint-law", centred_coefficients, "The same samples with x centred: now they are independent."),
]


def figures(records: list[Record], lang: str) -> list[tuple[str, str]]:
    """The image and the caption of each figure whose numbers these claims kept."""
    kept: dict[str, Any] = {}
    for record in records:
        for name, data in record["data"].items():
            kept[name] = kept.get(name, {}) | data if isinstance(data, dict) else data
    return [(plot.image(kept[plot.kept], lang), plot.caption) for plot in PLOTS if plot.kept in kept]
