"""Try a random sample of cosmic-ray's mutants on a copy of HEAD. The method is in docs/mutation.md."""

import argparse
import ast
import difflib
import importlib
import json
import multiprocessing
import os
import random
import re
import resource
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from functools import cache
from itertools import islice
from pathlib import Path
from urllib.parse import quote

import coverage
import hypothesis
import pytest
from cosmic_ray.ast import ast_nodes, get_ast
from cosmic_ray.mutating import mutate_code
from cosmic_ray.plugins import get_operator, operator_names

ROOT = Path(__file__).resolve().parent.parent
SOURCES = ["reference/**/*.py", "fast/**/*.py", "wilks/notes/**/*.py", "wilks/grader/intake/*.py"]
SOURCES += ["proofs_as_tests/harness/*.py", "proofs_as_tests/laws/verdict.py", "proofs_as_tests/laws/bands.py"]
SOURCES += ["wilks/grader/judging/judge.py", "wilks/grader/judging/answer_key.py", "wilks/grader/output/grades.py"]
# Coverage does not see into the processes that the commands' tests start, so those tests are left out.
SUITE = [f"tests/test_{topic}.py" for topic in ("claim", "both", "structure", "supports")]
GRADER_TOPICS = ("judging", "marking", "verdicts", "readers", "sheets", "who_is_who", "grades")
SUITE += [f"tests/grader/test_{topic}.py" for topic in GRADER_TOPICS]
SUITE += ["tests/laws", "tests/fast", "tests/reference", "tests/agreement", "tests/notes", "proofs_as_tests"]
# A swap such as + to << dies in almost any test, and would only flatter the figure.
TRIVIAL = (
    r"Variable|Operator_.+_(Mod|FloorDiv|Pow|.Shift|BitXor|Invert)$|_(?!Bit)[A-Za-z]+_Bit"
    r"|_Bit[A-Za-z]+_(?!Bit)|_(Eq|NotEq|LtE?|GtE?)_Is|_Is(Not)?_(?!Is)|_U(Add|Sub)_Not"
)
HANG_SECONDS = 30  # of CPU in one test; without the mutant it must pass in a third of that


def mutants():
    operators = {name: get_operator(name)() for name in sorted(operator_names()) if not re.search(TRIVIAL, name)}
    for path in sorted(path for pattern in SOURCES for path in Path().glob(pattern)):
        nodes = list(ast_nodes(get_ast(path.read_text("utf-8"))))
        for name, operator in operators.items():
            places = [(node, start) for node in nodes for start, _ in operator.mutation_positions(node)]
            for occurrence, (node, (line, _)) in enumerate(places):
                if not in_annotation(node):
                    first = (node.search_ancestor("simple_stmt") or node).start_pos[0]
                    yield {"file": str(path), "line": line, "first": first, "operator": name, "occurrence": occurrence}


def in_annotation(node):
    while parent := node.parent:
        before = node.get_previous_sibling()
        if before == "->" or (before == ":" and parent.type in ("tfpdef", "annassign")):
            return True
        node = parent
    return False


class Watch:
    """A pytest plugin that keeps to limits of CPU time and notes what each test took, and what failed."""

    def __init__(self, budget=float("inf"), hang=0, tracer=None):
        self.budget, self.hang, self.tracer = budget, hang, tracer
        self.seconds, self.failed = {}, []

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item):
        if sum(self.seconds.values()) > self.budget:
            pytest.exit("out of time")
        if self.tracer:
            self.tracer.switch_context(item.nodeid)
        signal.signal(signal.SIGPROF, lambda *_: (self.failed.append(item.nodeid), pytest.exit("hung")))
        signal.setitimer(signal.ITIMER_PROF, self.hang)
        started = time.process_time()
        result = yield
        self.seconds[item.nodeid] = time.process_time() - started
        return result

    def pytest_runtest_logreport(self, report):
        if report.failed:
            self.failed.append(report.nodeid)

    pytest_collectreport = pytest_runtest_logreport

    def run(self, *arguments):
        status = pytest.main(["-q", "--tb=no", "-p", "no:cacheprovider", *arguments], plugins=[self])
        return {"status": int(status), "failed": self.failed, "seconds": self.seconds}


def afresh(job):
    """Run `job` in a fork of this process, which never imports the project, so no cache is warm."""

    def child():
        resource.setrlimit(resource.RLIMIT_DATA, (2**32, 2**32))
        with open("pytest.log", "w") as log:
            os.dup2(log.fileno(), 1)
            os.dup2(log.fileno(), 2)
        Path("outcome.json").write_text(json.dumps(job()))

    Path("outcome.json").write_text(json.dumps({"status": None, "failed": [], "seconds": {}}))
    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    process.join()
    return json.loads(Path("outcome.json").read_text())


def survey():
    tracer = coverage.Coverage(include=[pattern.replace("**/*.py", "*") for pattern in SOURCES])
    with tracer.collect():
        outcome = Watch(tracer=tracer).run(*SUITE)
    tracer.save()
    return outcome


def covering(mutant, seconds):
    """The tests that reach the line, then those that reach its file: a cache or an import may hide a use."""
    data = coverage.CoverageData()
    data.read()
    by_line = data.contexts_by_lineno(str(Path(mutant["file"]).resolve()))
    direct = set(by_line.get(mutant["line"]) or by_line.get(mutant["first"], []))
    cases, cost = Counter(), {}
    for test in sorted(set().union(*by_line.values()) & seconds.keys(), key=seconds.get):
        group = test not in direct, test.partition("[")[0]
        cases[group] += 1  # quickest first, but each further case of one test counts dearer
        cost[test] = test not in direct, seconds[test] * cases[group]
    return sorted(cost, key=cost.get)


def mutated(mutant):
    source = Path(mutant["file"]).read_text("utf-8")
    return mutate_code(source, get_operator(mutant["operator"])(), mutant["occurrence"])


def compiles(mutant):
    try:
        return bool(ast.parse(mutated(mutant)))
    except SyntaxError:
        return False


def attempt(mutant, tests, budget):
    path = Path(mutant["file"])
    source, changed = path.read_text("utf-8"), mutated(mutant)
    diff = difflib.unified_diff(source.splitlines(), changed.splitlines(), n=0)
    becomes = " ".join(line[1:].strip() for line in list(diff)[2:] if line.startswith("+"))
    result = {**mutant, "becomes": becomes, "covering": len(tests)}
    try:
        rewrite(path, changed)
        outcome = afresh(lambda: Watch(budget, HANG_SECONDS).run("-x", *(tests or SUITE)))
    finally:
        rewrite(path, source)
    killer = next(iter(outcome["failed"]), "a crash" if outcome["status"] is None else None)
    if killer in tests and not passes_unmutated(killer):
        return attempt(mutant, [test for test in tests if test != killer], budget)
    return {**result, "killer": killer, "ran": len(outcome["seconds"])}


@cache
def passes_unmutated(test):
    return afresh(lambda: Watch(hang=HANG_SECONDS / 3).run(test))["status"] == 0


def rewrite(path, text):
    path.write_text(text, "utf-8")
    Path(importlib.util.cache_from_source(path)).unlink(missing_ok=True)  # it is dated only to the second


def prepare(folder):
    folder.mkdir(parents=True, exist_ok=True)
    os.chdir(folder)
    if not Path("head.tar").exists():
        if os.listdir():
            sys.exit(f"{folder} must be empty, or come from an earlier run")
        subprocess.run(["git", "archive", "-o", Path("head.tar").resolve(), "HEAD"], cwd=ROOT, check=True)
    subprocess.run(["tar", "-xf", "head.tar"], check=True)  # also undoes a mutant that a killed run left
    sys.path.insert(0, os.getcwd())
    os.environ["PYTHONPATH"] = os.pathsep.join([os.getcwd(), *filter(None, [os.getenv("PYTHONPATH")])])
    for library in ("mpmath", "pandas", "scipy.stats"):
        importlib.import_module(library)
    hypothesis.settings.register_profile("unshrunk", phases=["explicit", "generate"], deadline=None)
    hypothesis.settings.load_profile("unshrunk")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sample", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=8, help="CPU time for one mutant's tests")
    parser.add_argument("--folder", type=Path, help="keep the copy and the results here, and resume from them")
    parser.add_argument("--only", default="", help="a regular expression for the files to mutate")
    options = parser.parse_args()
    prepare(options.folder or Path(tempfile.mkdtemp()))
    if not Path("survey.json").exists():
        Path("survey.json").write_text(json.dumps(afresh(survey)))
    clean = json.loads(Path("survey.json").read_text())
    if clean["status"] != 0:
        sys.exit(f"The tests fail without a mutant: see {Path('pytest.log').resolve()}")

    everything = [mutant for mutant in mutants() if re.search(options.only, mutant["file"])]
    log = Path(f"results-{options.seed}-{quote(options.only, safe='')}.jsonl").resolve()
    random.Random(options.seed).shuffle(everything)
    results = list(map(json.loads, log.read_text().splitlines())) if log.exists() else []
    print(f"{len(everything)} mutants; results go to {log}", flush=True)
    for mutant in islice(filter(compiles, everything), len(results), options.sample):
        results.append(result := attempt(mutant, covering(mutant, clean["seconds"]), options.seconds))
        with log.open("a") as file:
            print(json.dumps(result), file=file)
        if not result["killer"]:
            print("{file}:{line} survived {ran} of {covering} tests: {becomes}".format(**result), flush=True)
    print(f"{sum(bool(result['killer']) for result in results)} of {len(results)} killed")


if __name__ == "__main__":
    main()
