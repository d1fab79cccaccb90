import ast
import inspect
import re
import tomllib
from pathlib import Path

import wilks
from wilks.grader.exercises import BUILT_IN
from wilks.grader.from_model.subject import MISTAKES, READINGS
from wilks.grader.judging.judge import ENDINGS, VERDICTS

PACKAGE = Path(wilks.__file__).parent


def english():
    texts = [*VERDICTS, *ENDINGS.values(), *MISTAKES.values(), *(reading.mistake for reading in READINGS)]
    for path in sorted((PACKAGE / "grader").rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            match node:
                case ast.Call(func=function, args=[ast.Constant(value=str(text)), *_]):
                    if re.fullmatch(r"(\w+\.)?say|translate|Unreadable|speaker\(.*\)", ast.unparse(function)):
                        texts.append(text)
    for page in ("feedback.html", "summary.html"):
        texts += re.findall(r'"([^"]+)"\|t\b', (PACKAGE / "templates" / page).read_text("utf-8"))
    for exercise in BUILT_IN.values():
        texts += [
            inspect.getdoc(exercise.reference),
            exercise.statement,
            exercise.domain,
            exercise.advice,
            *exercise.mistakes,
        ]
    return list(dict.fromkeys(filter(None, texts)))


def test_every_text_has_its_korean_with_the_same_fields_and_none_is_left_over():
    files = [tomllib.loads(path.read_text("utf-8")) for path in (PACKAGE / "ko").glob("grader*.toml")]
    korean = dict(entry for file in files for entry in file.items())
    assert set(korean) == set(english())
    for text, translation in korean.items():
        assert re.search("[가-힣]", translation), text
        assert set(re.findall(r"\{.*?\}", text)) == set(re.findall(r"\{.*?\}", translation)), text
        assert wilks.language.translate(text, "ko") == translation, "another file translates it differently"
