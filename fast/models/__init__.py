"""The models: for each a density, its derivatives, a sampler, and the way to its maximum."""

from fast.models.categorical import Categorical
from fast.models.cauchy import Cauchy
from fast.models.gamma import Gamma, GammaMean
from fast.models.logistic import Logistic
from fast.models.mixture import NormalMixture
from fast.models.normal import Normal, NormalVariance
from fast.models.weibull import Weibull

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
