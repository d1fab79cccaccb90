"""The built-in models. Each is a plain class, as a user's is."""

from fast.families.beta import Beta
from fast.families.binomial import Bernoulli, Binomial
from fast.families.categorical import Categorical
from fast.families.gamma import Exponential, Gamma, GammaMean
from fast.families.linear import Linear
from fast.families.logistic import Logistic
from fast.families.mixture import NormalMixture
from fast.families.normal import LogNormal, Normal, NormalVariance
from fast.families.poisson import NegativeBinomial, Poisson
from fast.families.student import Cauchy, StudentT
from fast.families.weibull import Weibull

__all__ = [
    "Bernoulli",
    "Beta",
    "Binomial",
    "Categorical",
    "Cauchy",
    "Exponential",
    "Gamma",
    "GammaMean",
    "Linear",
    "LogNormal",
    "Logistic",
    "NegativeBinomial",
    "Normal",
    "NormalMixture",
    "NormalVariance",
    "Poisson",
    "StudentT",
    "Weibull",
]
