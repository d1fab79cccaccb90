"""The models: for each a density, its derivatives, a sampler, and the way to its maximum."""

from fast.families.categorical import Categorical
from fast.families.cauchy import Cauchy
from fast.families.gamma import Gamma, GammaMean
from fast.families.logistic import Logistic
from fast.families.mixture import NormalMixture
from fast.families.normal import Normal, NormalVariance
from fast.families.weibull import Weibull

__all__ = [
    "Categorical",
    "Cauchy",
    "Gamma",
    "GammaMean",
    "Logistic",
    "Normal",
    "NormalMixture",
    "NormalVariance",
    "Weibull",
]
