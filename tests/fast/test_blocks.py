"""Blocks, threads and working memory."""

import multiprocessing
import os
import subprocess
import sys
import threading
import tracemalloc

import numpy as np
import pytest

import fast
from fast.numerics.blocks import map_pieces, map_rows, one_thread, thread_count


@pytest.mark.parametrize("block", [1, 40, 10**6])
def test_operands_broadcast(block):
    x, shift = np.arange(60.0).reshape(3, 1, 5, 4)[:, :, ::-1], np.arange(2.0)[:, None]
    total, moved = map_rows(
        lambda x, shift, scale: (x.sum(axis=-1) * scale, x + shift[:, None]),
        (x, 1),
        (shift, 0),
        (np.array(2.0), 0),
        block=block,
    )
    assert np.array_equal(moved, x + shift[..., None])
    assert np.array_equal(total, np.broadcast_to(2 * x.sum(axis=-1), (3, 2, 5)))


@pytest.mark.parametrize("block", [1, 14, 10**6])
@pytest.mark.parametrize("n", [1, 5, 6, 30, 31, 32])
def test_pieces_cover_each_row_once_and_in_order(n, block):
    x = np.arange(2.0 * n).reshape(2, n)
    parts = map_pieces(lambda x, first_row: x - first_row, [x, x[:1]], 3, block)
    assert max(part.shape[-1] for part in parts) <= 3
    assert np.array_equal(np.hstack([part.reshape(2, -1) for part in parts]), x - x[0])
    assert np.array_equal(np.hstack(map_pieces(np.ravel, [x[:1]], 3, block)), x[0])


@pytest.mark.parametrize("threads", [1, 3])
def test_the_environment_sets_the_threads_and_nesting_adds_none(monkeypatch, threads):
    monkeypatch.setenv("WILKS_THREADS", str(threads))
    seen, everyone, others = set(), threading.Barrier(threads, timeout=30), threading.active_count() - 1

    def inner(x):
        assert threading.active_count() <= others + threads
        if threading.get_ident() not in seen:
            seen.add(threading.get_ident())
            everyone.wait()
        return [x]

    map_rows(lambda x: map_rows(inner, (x, 0), block=1), (np.zeros(200), 0), block=10)
    assert len(seen) == threads


def test_fewer_blocks_than_threads(monkeypatch):
    monkeypatch.setenv("WILKS_THREADS", "8")
    for rows in map(np.arange, range(10)):
        assert np.array_equal(map_rows(lambda x: [-x], (rows, 0), block=1)[0], -rows)


def test_a_worker_can_keep_to_its_own_thread(monkeypatch):
    monkeypatch.setenv("WILKS_THREADS", "3")
    with one_thread():
        (counts,) = map_rows(lambda _: [np.int64(threading.active_count())], (np.zeros(50), 0), block=1)
    assert set(counts) == {threading.active_count()}


@pytest.mark.parametrize(("cores", "threads"), [(1, 1), (3, 3), (64, 8)])
def test_a_thread_for_each_usable_core_up_to_eight(monkeypatch, cores, threads):
    monkeypatch.delenv("WILKS_THREADS", raising=False)
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: {0: range(cores)}[pid], raising=False)
    assert thread_count() == threads


@pytest.mark.parametrize(("cores", "threads"), [(None, 1), (3, 3)])
def test_a_system_that_does_not_say_which_cores_are_usable(monkeypatch, cores, threads):
    monkeypatch.delenv("WILKS_THREADS", raising=False)
    monkeypatch.delattr(os, "sched_getaffinity", raising=False)
    monkeypatch.setattr(os, "cpu_count", lambda: cores)
    assert thread_count() == threads


@pytest.mark.parametrize("setting", ["0", "-1", "two"])
def test_a_bad_thread_count(monkeypatch, setting):
    monkeypatch.setenv("WILKS_THREADS", setting)
    with pytest.raises(ValueError, match="WILKS_THREADS"):
        thread_count()


def test_an_error_in_any_block_reaches_the_caller_and_leaves_no_thread(monkeypatch):
    monkeypatch.setenv("WILKS_THREADS", "3")
    before = threading.active_count()
    with pytest.raises(ZeroDivisionError):
        map_rows(lambda x: [x * (1 / int(x[0] - 50))], (np.arange(100), 0), block=1)
    assert threading.active_count() == before


def test_an_error_in_a_helper_thread_reaches_the_caller(monkeypatch):
    monkeypatch.setenv("WILKS_THREADS", "2")
    failed = threading.Event()

    def kernel(x):
        if threading.current_thread() is caller:
            failed.wait(10)
            return [x]
        failed.set()
        raise ZeroDivisionError

    caller = threading.current_thread()
    with pytest.raises(ZeroDivisionError):
        map_rows(kernel, (np.arange(100), 0), block=1)


def test_an_interrupt_stops_the_other_threads_within_their_blocks(monkeypatch):
    monkeypatch.setenv("WILKS_THREADS", "2")
    started, steps = threading.Event(), iter(range(10**6))

    def kernel(x):
        if threading.current_thread() is caller:
            started.wait(10)
            raise KeyboardInterrupt
        started.set()
        for _ in steps:
            fast.t_test(np.eye(2))
        return [x]

    caller = threading.current_thread()
    with pytest.raises(KeyboardInterrupt):
        map_rows(kernel, (np.arange(100), 0), block=1)
    assert next(steps, None) is not None


def test_the_result_is_the_same_for_any_threads_and_after_a_fork(monkeypatch):
    x = np.random.default_rng(0).normal(100, size=(50_000, 5))
    monkeypatch.setenv("WILKS_THREADS", "1")
    alone = fast.t_test(x, 100).pvalue
    monkeypatch.setenv("WILKS_THREADS", "3")
    assert np.array_equal(fast.t_test(x, 100).pvalue, alone)
    if sys.platform == "linux":
        with multiprocessing.get_context("fork").Pool(1) as pool:
            assert np.array_equal(pool.apply_async(fast.t_test, (x, 100)).get(60).pvalue, alone)


@pytest.fixture(scope="module")
def numbers():
    """More than the 64 MB allowed, so that one whole copy would show."""
    return np.random.default_rng(0).random(9_000_000)


def tiled_information(numbers):
    return np.broadcast_to(np.eye(6) + numbers[:500, None, None], (500, 500, 6, 6))


JOBS = {
    "short rows": lambda z: fast.t_test(z.reshape(-1, 4)),
    "strided rows": lambda z: fast.two_sample_t_test(z.reshape(50, -1).T, z.reshape(-1, 50)),
    "one long row": lambda z: fast.regression(z, z[::-1]),
    "one long perfect fit": lambda z: fast.regression(*[z.view(np.uint8)[: len(z)]] * 2),
    "every pair of rows": lambda z: fast.regression(z[:20_000].reshape(200, 1, 100), z[-50_000:].reshape(500, 100)),
    "rows of every scale": lambda z: fast.t_test(10 ** (600 * z[:70_000].reshape(2, -1) - 300)),
    "float32 rows of a model": lambda z: fast.fit(fast.Normal(), np.broadcast_to(np.float32(z[:2000]), (6000, 2000))),
    "matrices": lambda z: fast.block_inverse(tiled_information(z), 2),
}


@pytest.mark.filterwarnings("ignore::fast.NoAnswerWarning")
@pytest.mark.parametrize("job", JOBS.values(), ids=JOBS)
def test_working_memory(monkeypatch, numbers, job):
    monkeypatch.setenv("WILKS_THREADS", "8")
    tracemalloc.start()
    try:
        result = job(numbers)
        kept, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert result is not None
    assert peak - kept < 64e6


def test_importing_fast_loads_nothing_slow():
    code = "import fast, sys; print(*{'mpmath', 'hypothesis', 'scipy.stats', 'reference'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.split() == []
