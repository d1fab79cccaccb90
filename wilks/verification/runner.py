"""Running the selected claims under pytest, on every core, and gathering their records."""

import json
import os
import signal
from collections.abc import Sequence
from tempfile import TemporaryDirectory

import psutil
import pytest

from proofs_as_tests.experiments.large_samples import estimated_seconds
from proofs_as_tests.harness.claim import Claim
from proofs_as_tests.harness.trial import blank_record
from wilks.language import translate
from wilks.verification import catalogue
from wilks.verification.console import Meter, console, duration, progress
from wilks.verification.documents import read_sheet
from wilks.verification.result import Record, Result

SIMULATION = 4  # takes about as long as this many exact claims
EXACT_CLAIMS_SECONDS = 10  # of a typical model


class _Gatherer:
    """The pytest plugin. It runs in the controlling process, which every worker's reports reach."""

    def __init__(self, claims: list[Claim], meter: Meter) -> None:
        self.work = {claim.id: 1 if claim.kind == "exact" else SIMULATION for claim in claims}
        self.records: dict[str, Record] = {}
        self.sheet: dict[str, list[Record]] = {}
        self.meter, self.interrupted = meter, False

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        attached = dict(report.user_properties) if report.when == "call" else {}
        if "sheet" in attached:
            self.sheet.update(json.loads(str(attached["sheet"])))
        if "claim" in attached:
            record = json.loads(str(attached["claim"]))
            self.records[record["id"]] = record
            share = sum(map(self.work.__getitem__, self.records)) / sum(self.work.values())
            self.meter.update(len(self.records), len(self.work), share)

    def pytest_keyboard_interrupt(self) -> None:
        self.interrupted = True
        for worker in psutil.Process().children(recursive=True):
            worker.kill()  # xdist would wait for each to finish its simulation


def run(names: Sequence[str], claims: list[Claim], lang: str) -> Result:
    """The part of a result that is about claims and the notes."""
    _announce_a_long_run(claims, lang)
    with progress(translate("Checking claims", lang), lang) as meter:
        gatherer = _Gatherer(claims, meter)
        _run_pytest(names, len({claim.group or claim.id for claim in claims}), gatherer)
    found = [gatherer.records.get(claim.id) or blank_record(claim) for claim in claims]
    not_selected, slow = catalogue.left_out(names)
    return {
        "claims": [record for record in found if "needs" not in record],
        "not_run": [record for record in found if "needs" in record],
        "not_selected": list(map(_mention, not_selected)),
        "needs_thorough": list(map(_mention, slow)),
        # A section that no worker sent back is read here, so that silence never passes.
        "steps": [step for id in catalogue.on_the_sheet(names) for step in gatherer.sheet.get(id) or read_sheet(id)],
    }


def _announce_a_long_run(claims: list[Claim], lang: str) -> None:
    """Nothing is known of a user's model until a little of its simulation has been timed."""
    simulated = [claim.case for claim in claims if claim.kind == "limit" and claim.case and claim.case.from_user]
    if simulated and (seconds := estimated_seconds(simulated[0])):
        estimate = duration(seconds + EXACT_CLAIMS_SECONDS, lang)
        console(stderr=True).print(translate("Estimated time: {time}.", lang, time=estimate))


def _run_pytest(names: Sequence[str], groups: int, gatherer: _Gatherer) -> None:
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


def _mention(claim: Claim) -> Record:
    return {"id": claim.id, "statement": claim.statement, "title": claim.title}
