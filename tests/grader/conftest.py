import json
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from wilks.grader.commands import COMMANDS
from wilks.grader.execution import isolation
from wilks.grader.execution.marking import Rules, mark
from wilks.grader.execution.sandbox import Sandbox
from wilks.grader.exercises import BUILT_IN
from wilks.grader.intake.sources import cells


@pytest.fixture(scope="session")
def marked():
    """Marks code in one sandbox for the whole session."""
    keys = [BUILT_IN[name].key(1) for name in ("wald_statistic", "regression_mle")]
    with Sandbox(isolation.probe([]) or isolation.trusting()) as sandbox:

        def marked(files, data=None, **rules):
            files = {"hw.py": files} if isinstance(files, str) else files
            code = {name: cells(text.encode(), Path(name).name, None) for name, text in files.items()}
            return mark(code, keys, Rules({key.name: 1 for key in keys}, **rules), sandbox, data)

        yield marked


@pytest.fixture
def wilks(tmp_path, monkeypatch):
    """Runs a command in a folder that holds hw.toml, of two exercises."""
    monkeypatch.chdir(tmp_path)
    Path("hw.toml").write_text('exercises = ["wald_statistic", "regression_mle"]')
    main = click.Group(commands=COMMANDS)
    return lambda line: CliRunner().invoke(main, line, catch_exceptions=False)


@pytest.fixture
def grade(wilks):
    """Runs `wilks grade` on hw.toml, and returns the records by id."""

    def grade(arguments):
        result = wilks(f"grade --assignment hw.toml --jobs 1 {arguments}")
        assert result.exit_code == 0, result.output
        records = json.loads(Path("graded/results.json").read_bytes())["submissions"]
        return {record["id"]: record for record in records}

    return grade
