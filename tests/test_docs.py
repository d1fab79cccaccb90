"""The manual's examples run and print what it says, and its links lead somewhere."""

import doctest
import os
import re
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest

import fast
import reference
import wilks

ROOT = Path(__file__).parent.parent
PAGES = [*sorted(ROOT.glob("README*.md")), *sorted(ROOT.glob("docs/*.md"))]


NUMBER = re.compile(r"(?<![\w.])-?\d+\.?\d*(?:e[-+]?\d+)?")
SAID = "\0"  # parts what a line printed from what its comment says


def with_comments_printed(script):
    """Make each `print(...)  # 0.061: a remark` print its comment too, as far as the colon."""

    def marked(line):
        indent, call, said = line.groups()
        return f"{indent}print({SAID!r}); {call}; print({SAID + said.replace('−', '-') + SAID!r})"

    return re.sub(r"^( *)(print\(.*\))  # ([^:\n]*).*", marked, script, flags=re.M)


def misquoted(output):
    """The numbers in comments that their lines did not print, in that order, to the last digit shown."""
    parts = output.split(SAID)
    for printed, said in zip(parts[1::3], parts[2::3], strict=True):
        numbers = map(Decimal, NUMBER.findall(printed))
        for shown in map(Decimal, NUMBER.findall(said)):
            if not any(abs(number - shown) <= Decimal("0.5").scaleb(shown.as_tuple().exponent) for number in numbers):
                yield f"{shown} is not in {printed.strip()}"


def test_a_misquoted_value_is_noticed(capsys):
    exec(with_comments_printed("print(0.0614, 2e-80)  # 0.061 and 2e-80: at n = 20\nprint(0.0616)  # 0.061"))
    assert list(misquoted(capsys.readouterr().out)) == ["0.061 is not in 0.0616"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, tmp_path):
    """A block that opens with `# name.py` or `% name.tex` is that file. Other Python runs after the shell's."""
    script, commands = [], []
    for language, code in re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S):
        if name := re.match(r"[#%] (\S+\.(?:py|toml|tex))\n", code):
            (tmp_path / name[1]).write_text(code, "utf-8")
        elif language in ("python", "sh"):
            (script if language == "python" else commands).append(code)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    (tmp_path / "page.py").write_text(with_comments_printed("\n".join(script)), "utf-8")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for command in (["bash", "-ec", "\n".join(commands)], [sys.executable, "page.py"]):
        run = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8")
        assert run.returncode == 0, run.stdout + run.stderr
    assert not list(misquoted(run.stdout))


@pytest.mark.parametrize("package", [fast, reference, wilks], ids=lambda package: package.__name__)
def test_docstrings_print_what_they_say(package):
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    for name in package.__all__:
        thing = getattr(package, name)
        known = {"np": np, package.__name__: package} | vars(sys.modules[thing.__module__])
        for example in doctest.DocTestFinder().find(thing, globs=known):
            assert not runner.run(example).failed, name


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    prose = re.sub(r"```.*?```|`.*?`", "", page.read_text("utf-8"), flags=re.S)
    links = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [link for link in links if not (page.parent / link).exists()] == []
