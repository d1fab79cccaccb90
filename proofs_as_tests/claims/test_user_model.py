"""What is asked of a user's own model before any theorem is tried on it. These run only under --model.

Each claim says that the piece has no slip. A wrong formula can be right by chance in some model, so the twin is
a slip of a given size instead, which shows in every model.
"""

from proofs_as_tests import claim
from proofs_as_tests.cases import by_model, own_cases
from proofs_as_tests.model_checks import density, pieces
from proofs_as_tests.model_checks.needs import DENSITY

ROUNDED = {"off by a millionth, as with a rounded constant": 1e-6}


def no_slip(title, *needs, twins=ROUNDED, kind="exact"):
    return claim("model", title, says=0, twins=twins, kind=kind, over=own_cases(needs=needs), group=by_model)


@no_slip("The log-density is that of a law: precise, on a fixed support, and of total mass 1")
def test_density(says, case, theta):
    density.check_density(case.reference, theta, slip=says)


@no_slip("Your score is the gradient of log f in θ", "score", DENSITY)
def test_score(says, case, theta):
    pieces.check_score(case.reference, theta, slip=says)


@no_slip("Your Hessian holds the second derivatives of log f in θ", "hessian", DENSITY)
def test_hessian(says, case, theta):
    pieces.check_hessian(case.reference, theta, slip=says)


@no_slip("Your information matrix is E ss′", "information", DENSITY)
def test_information(says, case, theta):
    pieces.check_information(case.reference, theta, slip=says)


@no_slip("Your estimate maximises the likelihood", "mle", DENSITY)
def test_mle(says, case, theta):
    pieces.check_mle(case.reference, theta, slip=says)


@no_slip(
    "Your sampler draws from the density",
    "sample",
    DENSITY,
    twins={"2% of the mass lies beyond every draw": 0.02},
    kind="law",
)
def test_sampler(says, case, theta):
    pieces.check_sampler(case.reference, theta, slip=says)
