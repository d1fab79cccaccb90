"""`wilks grade`, `assign`, `starter`, `check` and `gradescope`. Imports wait for the command, so that help is quick."""

import os
import re
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from wilks.grader.messages import Refused, Unreadable, printable
from wilks.language import LANGUAGES, speaker

if TYPE_CHECKING:
    from wilks.grader.assignment import Assignment

EXISTING = click.Path(exists=True, path_type=Path)
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
NEW_FILE = click.Path(dir_okay=False, path_type=Path)


def _encoding(context: click.Context, parameter: click.Parameter, name: str | None) -> str | None:
    try:
        "".encode(name or "utf-8")
    except LookupError:
        raise click.BadParameter(f"there is no encoding {name!r}") from None
    return name


def _pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise ValueError(error) from None


assignment_option = click.option("--assignment", "plan", type=FILE, help="The assignment file. Default: all 14.")
language_option = click.option("--lang", type=click.Choice(LANGUAGES), help="The language that students read.")
seed_option = click.option("--seed", type=click.IntRange(0), help="Use the inputs of this seed.")
encoding_option = click.option("--encoding", callback=_encoding, help="For text that is not UTF-8, UTF-16 or CP949.")


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except (Refused, Unreadable, OSError) as error:
        raise click.ClickException(printable(str(error))) from error


def create(files: dict[Path, bytes]) -> None:
    for path in filter(os.path.lexists, files):
        raise Refused(f"{path} exists already")
    for path, data in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        click.echo(f"Wrote {path}")


def _starters(task: "Assignment", plan: Path) -> dict[Path, bytes]:
    from wilks.grader.output.starter import starters

    return {plan.with_name(f"{plan.stem}_starter{suffix}"): text.encode() for suffix, text in starters(task).items()}


@click.command()
@click.argument("source", metavar="SUBMISSIONS", type=EXISTING)
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), default="graded", show_default=True)
@assignment_option
@click.option("--sheet", type=FILE, help="A roster, or a gradebook from Canvas or Moodle: .csv or .xlsx.")
@click.option("--column", help="The heading of the sheet's grade column, if that is not plain.")
@click.option("--rescale/--no-rescale", default=None, help="If the sheet is out of another total.")
@click.option("--replace", is_flag=True, help="Write over the grades, and EX, that the sheet holds already.")
@click.option("--id-pattern", type=_pattern, metavar="REGEX", help=r"Finds the id in a file's path: '\d{8}'.")
@encoding_option
@language_option
@seed_option
@click.option("--jobs", type=click.IntRange(1), help="Submissions at a time. Default: one a core.")
@click.option("--trust", is_flag=True, help="Run students' code without isolation, with all your own rights.")
@plain_errors()
def grade(
    source: Path,
    out: Path,
    plan: Path | None,
    lang: str | None,
    seed: int | None,
    jobs: int | None,
    trust: bool,
    **options: Any,
) -> None:
    """Grade a file, a folder, or a zip from your LMS. Run it again to resume, or to apply decisions.csv."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    from wilks.grader import assignment
    from wilks.grader.execution import isolation
    from wilks.grader.grading import Grading, Options
    from wilks.grader.output import summary

    task = assignment.load(plan, options["encoding"], language=lang, seed=seed)
    grading = Grading(source, out, task, Options(**options))
    access = isolation.trusting() if trust else isolation.probe([source, *grading.teachers_files])
    if access is None:
        raise Refused(
            "students' code cannot be isolated here: that takes Linux with libseccomp, and Landlock or "
            "bubblewrap. With --trust it runs with all your own rights"
        )
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # save and tidy up, as on Ctrl-C
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    with Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=Console(stderr=True)) as bar:
        row = bar.add_task("Grading", total=len(grading.submissions))
        grading.run(access, jobs or cores, lambda done: bar.advance(row, done))
    for line in summary.lines(grading.results.content, grading.upload, out):
        click.echo(printable(line))


@click.command()
@click.argument("exercises", nargs=-1)
@click.option("--out", type=NEW_FILE, default="hw.toml", show_default=True, help="The assignment file to write.")
@click.option("--include", type=FILE, help="A Python file of your own exercises.")
@language_option
@plain_errors()
def assign(exercises: tuple[str, ...], out: Path, include: Path | None, lang: str | None) -> None:
    """Write an assignment file of the EXERCISES (default: all), and the students' starter."""
    from wilks.grader import assignment

    names, seed = list(exercises) or None, assignment.new_seed()
    task = assignment.load(None, exercises=names, include=include and str(include), language=lang, seed=seed)
    text = assignment.template(task, os.path.relpath(include, out.parent) if include else None)
    create({out: text.encode()} | _starters(task, out))


@click.command()
@click.option("--assignment", "plan", type=FILE, required=True, help="The assignment file.")
@encoding_option
@language_option
@plain_errors()
def starter(plan: Path, encoding: str | None, lang: str | None) -> None:
    """Write the students' starter for an assignment file that you wrote or changed."""
    from wilks.grader import assignment

    create(_starters(assignment.load(plan, encoding, language=lang), plan))


@click.command()
@click.argument("work", type=EXISTING)
@assignment_option
@encoding_option
@language_option
@seed_option
@plain_errors()
def check(work: Path, plan: Path | None, encoding: str | None, lang: str | None, seed: int | None) -> None:
    """Test one .py or .ipynb file, or a folder or zip of them, on practice inputs or those of --seed."""
    from wilks.grader import assignment
    from wilks.grader.api import PRACTICE_SEED
    from wilks.grader.execution import isolation, marking
    from wilks.grader.execution.sandbox import Sandbox
    from wilks.grader.intake.files import files_in
    from wilks.grader.intake.submissions import Submission
    from wilks.grader.intake.work import work_in

    task = assignment.load(plan, encoding, language=lang)
    found = work_in(Submission("", files=files_in(work, encoding, exclude=task.files)), task.rules.points, encoding)
    text = "\n".join(cell.code for cells in found.code.values() for cell in cells)
    attempted = [exercise for exercise in task.exercises if plan or re.search(rf"\b{exercise.name}\b", text)]
    keys = [exercise.key(PRACTICE_SEED if seed is None else seed) for exercise in attempted or task.exercises]
    access = isolation.probe([work, *task.files])
    if access is None and seed is not None:  # a replay, so the code is someone else's
        raise Refused("students' code cannot be isolated here. Replay it with wilks grade --seed --trust")
    with Sandbox(access or isolation.trusting()) as sandbox:
        record = marking.mark(found.code, keys, task.rules, sandbox, found.data)
    verdicts = marking.verdicts_in(record)
    for line in [*verdicts, *marking.skipped_in(record, task.rules.language)]:
        click.echo(line)
    if absent := [exercise.name for exercise in task.exercises if exercise.name not in record["exercises"]]:
        click.echo(speaker(task.rules.language)("Not in this file: {names}", names=", ".join(absent)))
    sys.exit(0 if all(verdicts) else 1)


@click.command()
@assignment_option
@click.option("--out", type=NEW_FILE, default="autograder.zip", show_default=True)
@click.option(
    "--visibility",
    type=click.Choice(["visible", "after_due_date", "after_published", "hidden"]),
    default="after_due_date",
    show_default=True,
    help="When students see their feedback, which shows inputs and answers.",
)
@encoding_option
@language_option
@seed_option
@plain_errors()
def gradescope(
    plan: Path | None, out: Path, visibility: str, encoding: str | None, lang: str | None, seed: int | None
) -> None:
    """Write a Gradescope autograder zip, with its answers ready-made."""
    from wilks.grader import assignment
    from wilks.grader.output.gradescope import build

    task = assignment.load(plan, encoding, language=lang, seed=seed)
    seed = assignment.new_seed() if task.seed is None else task.seed
    create({out: build([exercise.key(seed) for exercise in task.exercises], task.rules, seed, visibility, encoding)})
    click.echo(f"Seed {seed}. Set the autograder's points to {sum(task.rules.points.values()):g}.")


COMMANDS = [grade, assign, starter, check, gradescope]
