"""What is asked of a user's own model, piece by piece. These run only under --model.

Each claim says that the piece has no slip. A wrong formula can be right by chance in some model, so the twin is
a slip of a given size instead, which shows in every model.
"""

from proofs_as_tests import claim
from proofs_as_tests.cases import by_model, user_cases
from proofs_as_tests.model_checks.names import check_names
from proofs_as_tests.model_checks.needs import USABLE, check

ROUNDED = {"off by a millionth, as with a rounded constant": 1e-6}


def no_slip(title, *needs, having=(), twins=ROUNDED, kind="exact"):
    over = user_cases(*needs, having=having)
    return claim("model", title, says=0, twins=twins, kind=kind, over=over, group=by_model)


@claim(
    "model",
    "No piece goes unread under another name",
    says=[],
    twins={"a method called fisher_information": ["fisher_information"]},
    over=user_cases(),
    group=by_model,
)
def test_names(says, case):
    check_names(case.reference, planted=says)


@no_slip("The log-density is that of a law: precise, on a fixed support, and of total mass 1", having=["support"])
def test_density(says, case, theta):
    check(case.reference, "density", theta, slip=says)


@no_slip("The log-likelihood keeps its precision, and is the same on a batch of samples", having=["columns"])
def test_likelihood(says, case, theta):
    check(case.reference, "likelihood", theta, slip=says)


@no_slip("Your score is the gradient of the log-likelihood in θ", "score", USABLE)
def test_score(says, case, theta):
    check(case.reference, "score", theta, slip=says)


@no_slip("Your Hessian holds the second derivatives of the log-likelihood in θ", "hessian", USABLE)
def test_hessian(says, case, theta):
    check(case.reference, "hessian", theta, slip=says)


@no_slip("Your information matrix is E ss′", "information", USABLE)
def test_information(says, case, theta):
    check(case.reference, "information", theta, slip=says)


@no_slip("Your estimate maximises the likelihood", "mle", USABLE)
def test_mle(says, case, theta):
    check(case.reference, "mle", theta, slip=says)


@no_slip("Your profile is the log-likelihood maximised over the nuisance, up to a constant", USABLE, having=["profile"])
def test_profile(says, case, theta):
    check(case.reference, "profile", theta, slip=says)


@no_slip("Your asymptotic variance is ∇g′I⁻¹∇g, where g is the estimand", USABLE, having=["asymptotic_variance"])
def test_asymptotic_variance(says, case, theta):
    check(case.reference, "asymptotic_variance", theta, slip=says)


@no_slip("Your density is the joint density summed over the classes", USABLE, having=["latent", "log_density"])
def test_marginal(says, case, theta):
    check(case.reference, "log_density", theta, slip=says)


@no_slip("Your posterior is the joint density over its sum", "posterior", USABLE, having=["latent"])
def test_posterior(says, case, theta):
    check(case.reference, "posterior", theta, slip=says)


@no_slip("Your EM step maximises Q", "em_step", USABLE, having=["latent"])
def test_em_step(says, case, theta):
    check(case.reference, "em_step", theta, slip=says)


@no_slip(
    "As one_peak declares, climbs from different starts reach the same height",
    USABLE,
    having=["one_peak"],
    twins={"one climb ends a millionth lower": 1e-6},
)
def test_one_peak(says, case, theta):
    check(case.reference, "one_peak", theta, slip=says)


@no_slip(
    "Your sampler draws from the law that the model describes",
    "sample",
    USABLE,
    twins={"its draws are shifted": 0.02},
    kind="law",
)
def test_sampler(says, case, theta):
    check(case.reference, "sample", theta, slip=says)
