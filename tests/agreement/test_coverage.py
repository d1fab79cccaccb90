"""No public function or model escapes the agreement properties."""

import importlib
import inspect
from pathlib import Path

import fast

RECORDS = {"Fit", "Interval", "NoAnswerWarning", "Regression", "Status", "TTest", "Test"}


def covered_names():
    for path in Path(__file__).parent.glob("test_*.py"):
        module = importlib.import_module(f"tests.agreement.{path.stem}")
        for name, test in inspect.getmembers(module, inspect.isfunction):
            if name.startswith("test_"):
                yield from getattr(test, "covers", ())


def test_every_public_function_and_model_has_a_property():
    # `reference` has no sampler to agree with.
    assert set(covered_names()) - {"sample"} == set(fast.__all__) - RECORDS - {"sample"}
