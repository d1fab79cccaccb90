"""The two packages show one interface, and imports run one way."""

import ast
import inspect
import subprocess
import sys
from pathlib import Path

import pytest

import fast
import reference

ROOT = Path(__file__).parent.parent
MAY_IMPORT = {
    "wilks": {"proofs_as_tests", "reference", "fast"},
    "proofs_as_tests": {"reference", "fast"},
    "reference": set(),
    "fast": set(),
}
FUNCTIONS = [name for name in reference.__all__ if inspect.isfunction(getattr(reference, name))]
MODELS = [name for name in reference.__all__ if hasattr(getattr(reference, name), "log_likelihood") and name != "Fit"]


def test_the_same_public_names():
    assert set(fast.__all__) == {*reference.__all__, "sample"}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_same_signatures(name):
    def arguments(package):
        return [(p.name, p.kind, p.default) for p in inspect.signature(getattr(package, name)).parameters.values()]

    assert arguments(reference) == [*arguments(fast), ("digits", inspect.Parameter.KEYWORD_ONLY, 50)]
    # Both take every argument by its name, and say that None is bad input.
    required = [argument for argument, _, default in arguments(fast) if default is inspect.Parameter.empty]
    for package in reference, fast:
        with pytest.raises(ValueError, match=r"must|not a model"):
            getattr(package, name)(**dict.fromkeys(required))


@pytest.mark.parametrize("name", ["Fit", "Test", "TTest", "Interval", "Regression"])
def test_the_same_result_fields(name):
    def fields(package):
        record = getattr(package, name)
        return {field for field in [*record.__dataclass_fields__, *dir(record)] if not field.startswith("_")}

    assert fields(reference) == fields(fast)


@pytest.mark.parametrize("name", MODELS)
def test_the_same_parameters(name):
    def model(package):
        arguments = {"Categorical": [4], "Binomial": [4], "Linear": [package.Gamma(), "y", ["x"]]}
        return getattr(package, name)(*arguments.get(name, []))

    slow, quick = model(reference), model(fast)
    assert list(slow.parameters.items()) == list(quick.parameters.items())


def test_the_same_statuses():
    assert {s.name: s.value for s in reference.Status} == {s.name: s.value for s in fast.Status}
    for package in reference, fast:
        for status in list(package.Status)[1:]:
            with pytest.warns(package.NoAnswerWarning, match=status.name):
                package.status.warn_once(status)


@pytest.mark.parametrize("package", MAY_IMPORT)
def test_imports_run_one_way(package):
    for file in (ROOT / package).rglob("*.py"):
        nodes = list(ast.walk(ast.parse(file.read_text("utf-8"))))
        modules = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
        modules += [node.module for node in nodes if isinstance(node, ast.ImportFrom) and not node.level]
        ours = {module.partition(".")[0] for module in modules} & set(MAY_IMPORT)
        assert ours <= {package, *MAY_IMPORT[package]}, file


def test_fast_loads_neither_mpmath_nor_hypothesis():
    program = "import sys, fast; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    assert "fast" in loaded.split()
    assert not {"mpmath", "hypothesis", "reference"} & set(loaded.split())
