"""Running the selected claims under pytest, on every core, and gathering their records."""

import json
import os
import signal
import time
from collections.abc import Callable, Sequence
from importlib.metadata import version
from tempfile import TemporaryDirectory
from typing import Any

import psutil
import pytest

from proofs_as_tests.harness import options
from proofs_as_tests.harness.claim import Claim
from proofs_as_tests.harness.trial import Record, blank_record

FORMAT = 1
Result = dict[str, Any]


class _Gatherer:
    """The pytest plugin. It runs in the controlling process, which every worker's reports reach."""

    def __init__(self, advance: Callable[[Record], None]) -> None:
        self.records: dict[str, Record] = {}
        self.advance, self.interrupted = advance, False

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "call" and (text := dict(report.user_properties).get("claim")):
            record = json.loads(str(text))
            self.records[record["id"]] = record
            self.advance(record)

    def pytest_keyboard_interrupt(self) -> None:
        self.interrupted = True
        for worker in psutil.Process().children(recursive=True):
            worker.kill()  # xdist would wait for each to finish its simulation


def run(names: Sequence[str], claims: list[Claim], advance: Callable[[Record], None]) -> Result:
    started, gatherer = time.perf_counter(), _Gatherer(advance)
    groups = len({claim.group or claim.id for claim in claims})
    os.environ.update(WILKS_SELECTED=json.dumps(names), PYTHONSAFEPATH="1")
    os.environ.update(PYTEST_DISABLE_PLUGIN_AUTOLOAD="1", PYTEST_ADDOPTS="", PYTEST_PLUGINS="")
    if groups > 1:
        os.environ.update(WILKS_THREADS="1", OPENBLAS_NUM_THREADS="1")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with TemporaryDirectory(prefix="wilks-") as root:
        arguments = ["--pyargs", "wilks.verification.selected", "--rootdir", root, "-c", os.devnull, "--noconftest"]
        arguments += ["-p", "xdist.plugin", "--dist", "loadgroup"]
        arguments += ["-n", "logical", "--maxprocesses", str(groups)] if groups > 1 else ["-n", "0"]
        arguments += ["--no-loadscope-reorder", "--import-mode=importlib", "--assert=plain", "--capture=no"]
        pytest.main([*arguments, "-p", "no:cacheprovider", "-p", "no:terminal"], plugins=[gatherer])
    if gatherer.interrupted:
        raise KeyboardInterrupt
    found = [gatherer.records.get(claim.id) or blank_record(claim) for claim in claims]
    records = [record for record in found if "needs" not in record]
    return {
        "format": FORMAT,
        "wilks": version("wilks"),
        "seed": options.seed(),
        "thorough": options.thorough(),
        "passed": bool(records) and all(record["status"] == "holds" for record in records),
        "seconds": round(time.perf_counter() - started, 1),
        "claims": records,
        "not_run": [record for record in found if "needs" in record],
    }
