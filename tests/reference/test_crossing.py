"""The search for an interval's end, on functions whose crossing is known."""

import pytest
from mpmath import mp, mpf
from scipy.stats import chi2

import reference
from reference.numerics.crossing import crossing
from reference.status import NoAnswer, Status
from tests.reference.checks import assert_digits

SHAPES = {
    "straight": lambda u: u - 1,
    "steep": lambda u: u**3 - 1,
    "flat": lambda u: mp.cbrt(u) - 1,
    "bends both ways": lambda u: mp.tanh(4 * (u - 1)) * 0.9,
    "dips first": lambda u: u * u - u * 0.8 - 1 + 0.8,
}


def search(excess, guess=1, margin=1, bounded=False):
    tried = []

    def watched(distance):
        tried.append(distance)
        return excess(distance)

    with mp.workdps(40):
        return crossing(watched, mpf(guess), mpf(margin), bounded, mpf("1e-30")), tried


@pytest.mark.parametrize("root", ["1e-9", "0.3", "7", "1e5"])
@pytest.mark.parametrize("shape", SHAPES)
def test_the_crossing_has_its_digits_after_few_probes(shape, root):
    found, tried = search(lambda t: SHAPES[shape](t / mpf(root)), guess=mpf(root) / 11)
    assert_digits(found, root, 29)
    assert len(tried) <= 18  # each is a whole fit, and plain false position would take hundreds


@pytest.mark.parametrize("guess", [1e-6, 1 - 1e-9, 1 + 1e-9, 1e6])
def test_a_guess_may_be_worse_than_its_margin(guess):
    found, tried = search(SHAPES["flat"], guess, margin=1e-12)
    assert_digits(found, 1, 29)
    assert len(tried) <= 40


def test_the_search_outwards_does_not_leap_the_first_crossing():
    assert_digits(search(lambda t: (t - 5) * (11 - t) / 55, guess=0.01)[0], 5, 29)


def until(limit, excess):
    def partial(distance):
        if distance > limit:
            raise NoAnswer(Status.COLLAPSED)
        return excess(distance)

    return partial


@pytest.mark.parametrize("guess", [0.95, 0.9999, 15])
def test_the_search_steps_back_from_where_there_is_no_answer(guess):
    assert_digits(search(until(1.001, SHAPES["straight"]), guess)[0], 1, 29)


@pytest.mark.parametrize(
    ("excess", "bounded", "status"),
    [
        (lambda t: -0.5 - mp.exp(-t) / 2, True, Status.BOUNDARY),
        (lambda t: -0.5 - 1 / (2 + t), False, Status.BOUNDARY),
        (lambda t: -1 + t - t * t / 2, True, Status.COLLAPSED),
        (until(0.9, SHAPES["straight"]), False, Status.COLLAPSED),
    ],
    ids=["levels off in the logarithm", "levels off", "turns back to a pole", "has no answer before it crosses"],
)
def test_no_crossing(excess, bounded, status):
    with pytest.raises(NoAnswer) as caught:
        search(excess, guess=0.1, bounded=bounded)
    assert caught.value.status is status


@pytest.mark.parametrize(
    ("excess", "bounded", "root"),
    [
        (lambda t: max(-0.5, t / 20 - 2), True, 40),
        (lambda t: max(-0.5, t / 10**15 - 1), False, 10**15),
        (lambda t: t / 10**6 - 1, True, 10**6),
        (lambda t: max(-0.5 - t / 100, t / 20 - 2), True, 40),
        (lambda t: max(-1 - t, t - 30), False, 30),
    ],
    ids=["level for 13 decades", "level for 1e14 lengths", "slow", "falls a little", "falls, but is unbounded"],
)
def test_a_late_crossing_is_not_given_up(excess, bounded, root):
    assert_digits(search(excess, bounded=bounded)[0], root, 29)


@pytest.mark.parametrize(("x", "decades"), [([1.0228, 2.77566e6], 46141), ([1e-300, 1], 1719992)])
def test_an_end_far_beyond_float64(x, decades):
    model = reference.Gamma()
    high = reference.profile_interval(model, x, "scale", level="0.999999999", digits=15).high
    assert int(mp.log10(high)) == pytest.approx(decades, rel=1e-4)
    # There ℓ is n log(shape) − n shape log(scale / g) − Σ log x, for the geometric mean g, and peaks in closed form.
    held = -2 * mp.log(mp.log(high / mp.sqrt(x[0] * x[1]))) - 2 - mp.log(x[0] * x[1])
    assert 2 * (reference.fit(model, x).log_likelihood - held) == pytest.approx(chi2.isf(1e-9, 1), abs=1e-4)


def test_an_end_past_the_limit_is_refused():
    with pytest.raises(ArithmeticError, match=r"over exp\(100,000,000\) times"):
        reference.profile_interval(reference.Gamma(), [1, 1e40], "scale", level="0." + "9" * 20, digits=5)


def test_an_end_next_to_an_edge_other_than_0():
    """Λ for one success in two tries is −2 log 4p(1 − p), so the ends add up to 1."""
    interval = reference.profile_interval(reference.Categorical(2), [1, 2], "p1", level="0." + "9" * 40, digits=60)
    assert interval.low < 1e-39
    assert_digits(mp.fsub(1, interval.high, exact=True), interval.low, 15)


@pytest.mark.filterwarnings("ignore::reference.NoAnswerWarning")
def test_a_tiny_level_when_one_category_has_it_all():
    """Λ is −2 log p, which is about 2(1 − p), and its cut-off is about π level² / 2."""
    interval = reference.profile_interval(reference.Categorical(2), [1], "p1", level="1e-30", digits=10)
    assert (interval.low, interval.high, interval.low_status) == (1, 1, Status.OK)
