"""`pytest benchmarks` races `fast` against its peers and prints one table."""

import math
import timeit

import numpy as np
import pytest

from benchmarks.report import Row, markdown, publish
from tests.agreement.rule import correct_digits

ROWS = pytest.StashKey[list[Row]]()


def pytest_addoption(parser):
    parser.addoption("--toy", action="store_true", help="tiny sizes, to check that the benchmarks still run")
    parser.addoption("--publish", action="store_true", help="write the table and the plot into docs/")


def pytest_configure(config):
    if config.getoption("--toy", False) and config.getoption("--publish"):
        raise pytest.UsageError("--publish needs the full sizes: leave out --toy")
    config.stash[ROWS] = []


@pytest.hookimpl(trylast=True)
def pytest_terminal_summary(terminalreporter, config, exitstatus):
    if rows := config.stash[ROWS]:
        terminalreporter.section(
            "toy sizes: the times mean nothing" if config.getoption("--toy") else "fast and its peers"
        )
        terminalreporter.write_line(markdown(rows))
        if config.getoption("--publish") and exitstatus == pytest.ExitCode.OK:
            publish(rows, config.rootpath / "docs")


@pytest.fixture
def toy(request):
    return request.config.getoption("--toy")


@pytest.fixture
def size(toy):
    """`size(100_000)` is that many, or a few under --toy."""
    return lambda full, few=100: min(full, few) if toy else full


@pytest.fixture
def rng():
    return np.random.default_rng(1938)


@pytest.fixture
def race(benchmark, request, toy):
    def race(
        job,
        peer_name,
        *,
        ours,
        peer,
        exact,
        aim=None,
        rows=None,
        peer_rows=None,
        copies=1,
        scale=0,
        same=9,
        peer_time=None,
    ):
        """Time both sides, count their digits, and check that they computed the same thing.

        `ours()` and `peer()` return the same fields in a tuple, each with the batch of `rows` on its first
        axis (`rows=None` for one sample). A looped peer does only the first `peer_rows`, and its time is
        scaled up. `exact(i)`, or `exact()` for one sample, returns the leading fields from `reference`; if it
        reads one of many `copies` of a pattern, its time is scaled up too. Errors are measured against the
        larger of the value and `scale`, a number or one for each exact field. The two sides must have `same`
        digits in common. A peer in another process brings its own `peer_time`.
        """

        def rounds(side):
            """Each side gets the same half second, so that a short job is not judged on one scheduling accident."""
            return 1 if toy else math.ceil(0.5 / timeit.timeit(side, number=1))

        got, theirs = ours(), peer()
        benchmark.pedantic(ours, rounds=rounds(ours))
        peer_time = peer_time or min(timeit.repeat(peer, number=1, repeat=rounds(peer)))
        peer_time *= rows / peer_rows if peer_rows else 1

        judged = [(i,) for i in range(min(1 if toy else 5, peer_rows or rows))] if rows else [()]
        start = timeit.default_timer()
        truths = [exact(*row) for row in judged]
        exact_time = (timeit.default_timer() - start) / len(judged) * (rows or copies)

        def digits(fields):
            return min(
                correct_digits(np.asarray(field)[row], value, scale=floor)
                for row, truth in zip(judged, truths, strict=True)
                for field, value, floor in zip(fields, truth, np.broadcast_to(scale, len(truth)), strict=False)
            )

        row = Row(
            job, peer_name, benchmark.stats["min"], peer_time, exact_time, digits(got), digits(theirs), aim, peer_rows
        )
        benchmark.extra_info.update(row._asdict())
        request.config.stash[ROWS].append(row)

        assert row.our_digits >= 10
        for mine, other in zip(got, theirs, strict=True):
            mine = mine[:peer_rows] if peer_rows else mine
            tolerance = 10.0**-same
            np.testing.assert_allclose(mine, other, tolerance, tolerance * np.abs(other).mean(), equal_nan=False)

    return race
