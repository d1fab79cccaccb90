"""Any input gives a result or a clear error: never a traceback, never a silent zero."""

import ast
import io
import json
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.grader.answers import RIGHT, WALD, notebook, zipped
from tests.grader.classes import enrolled
from wilks.grader import assignment
from wilks.grader.intake import files, recovery, sources
from wilks.grader.intake.submissions import Submission
from wilks.grader.messages import Refused, Unreadable
from wilks.grader.output.starter import starters

pytestmark = pytest.mark.filterwarnings("ignore::SyntaxWarning")
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)
encodings = st.sampled_from([None, "cp1252"])
PIECES = ["def f(x):", "\n", "\n", "    ", "\t", "\f", "\r", "(", ")", '"""', "'", "\\", "%time ", "!ls", "x?", "@d"]
PIECES += ["x = 1", ";", "else:", "# coding: ", "rot13", "한", "from a import b, c", "lambda: ", "\0", "if x:"]
scraps = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)
values = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 5) | st.floats() | st.text(max_size=4) | st.just("\ud800"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=4,
)


@st.composite
def damaged(draw, data):
    for _ in range(draw(st.integers(0, 3))):
        start = draw(st.integers(0, len(data)))
        data = data[:start] + draw(st.binary(max_size=2)) + data[start + draw(st.integers(0, 2)) :]
    return data


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    def file(name, data):
        path = folder / name
        path.write_bytes(data)
        return path

    folder = tmp_path_factory.mktemp("readers")
    return file


@seeded
@given(scraps.map(str.encode) | damaged(RIGHT.encode()) | st.binary(), encodings)
def test_source_becomes_statements_that_parse_to_what_they_were(data, encoding):
    with suppress(Unreadable):
        for statement in recovery.statements(sources.cells(data, "a.py", encoding)):
            if statement.tree:
                assert ast.dump(ast.parse(statement.code).body[0]) == ast.dump(statement.tree)


@seeded
@given(scraps)
def test_no_scrap_after_a_function_loses_it(scrap):
    with suppress(Unreadable):
        found = recovery.statements(sources.cells(f"{WALD}pass\n{scrap}".encode(), "a.py", None))
        assert found[0].tree and found[0].code == WALD.strip()


@seeded
@given(st.sampled_from(["nbformat", "cells", "metadata", "source", "cell_type", "outputs"]), values)
def test_a_notebook_with_any_value_in_a_field(field, value):
    parsed = json.loads(notebook("x = 1", WALD))
    (parsed if field in parsed else parsed["cells"][0])[field] = value
    with suppress(Unreadable):
        recovery.statements(cells := sources.cells(json.dumps(parsed).encode(), "a.ipynb", None))
        assert field == "cells" or cells[-1].code == WALD


@settings(seeded, max_examples=40)
@given(scraps | damaged(notebook(WALD).encode()).map(lambda data: data.decode(errors="ignore")))
def test_a_zero_is_never_silent(marked, text):
    with suppress(Unreadable):
        record = marked({"a.ipynb" if text.startswith("{") else "a.py": text})
        shown_to_fail = [a for a in record["exercises"].values() if a["verdict"] in ("wrong", "error") and a["got"]]
        assert record["score"] or record["doubts"] or shown_to_fail


@seeded
@given(damaged(zipped({"김_1_2_a.py": WALD, "b_3_4_b.zip": zipped({"c.py": WALD})})), encodings)
def test_a_damaged_zip(file, data, encoding):
    with suppress(Refused):
        for submission in enrolled(files.files_in(file("a.zip", data), encoding)):
            with suppress(Unreadable):
                for cells in submission.code(encoding).values():
                    assert cells[0].code in (WALD, "")


NAME_PARTS = ["a", "/", "\\", ".", "_1", "_LATE", "_assignsubmission_file", ".py", "한", " ", "\n", "C:", "_123456"]


@seeded
@given(st.sets(st.lists(st.sampled_from(NAME_PARTS), min_size=1, max_size=6).map("".join), min_size=1, max_size=4))
def test_with_any_names_in_a_zip_each_file_goes_to_one_student(file, names):
    with suppress(Refused):
        listed = files.files_in(file("a.zip", zipped({name: name for name in names})), None)
        found = enrolled(listed)
        given = [file.read() for each in found for file in each.files]
        assert sorted(filter(None, given)) == sorted(filter(None, (f.read() for f in listed if not f.is_litter)))
        assert all(each.id and each.id.isprintable() for each in found)


@pytest.mark.parametrize("name", ["../a.py", "/a.py", "a/../../b.py", "..\\a.py", "C:\\a.py"])
def test_a_path_that_escapes_refuses_the_archive(file, name):
    with pytest.raises(Refused, match="escapes"):
        files.files_in(file("a.zip", zipped({"b.py": "", name: ""})), None)


@pytest.mark.parametrize(
    ("names", "saved_in", "setting"),
    [(["홍창호", "김하나"], "cp949", None), (["김하나"], "utf-8", None), (["王小明"], "gbk", "gbk")],
)
def test_names_in_a_zip_that_does_not_flag_its_encoding(file, names, saved_in, setting):
    stand_ins = {(letter * len(name.encode(saved_in))): name for letter, name in zip("XY", names, strict=False)}
    data = zipped({f"{stand_in}.py": "" for stand_in in stand_ins})
    for stand_in, name in stand_ins.items():
        data = data.replace(stand_in.encode(), name.encode(saved_in))
    assert [each.path for each in files.files_in(file("a.zip", data), setting)] == [f"{name}.py" for name in names]


@pytest.mark.parametrize("saved_in", ["utf-8", "utf-8-sig", "cp949", "utf-16"])
@pytest.mark.parametrize(
    "line", ["# 숙제", "λ = 1", "θ = α ± 1", "σ, θ, α = 1, 2, 3  # 모수", "# ※ ±∞ ━━━━ ① ②", "# coding: cp949 숙제"]
)
def test_source_reads_the_same_however_it_was_saved(line, saved_in):
    text = f"{line}\n{WALD}"
    assert sources.decode(text.encode(saved_in), "hw.py", None) == text


def test_another_encoding_is_read_once_it_is_named():
    text = f"# café à la crème\n{WALD}"
    with pytest.raises(Unreadable, match="not text"):
        sources.decode(text.encode("cp1252"), "hw.py", None)
    assert sources.decode(text.encode("cp1252"), "hw.py", "cp1252") == text


@pytest.mark.parametrize("name", ["hw.ipynb.json", "hw.json", "hw.txt", "hw", "hw.py", "HW.IPYNB", "hw.ipynb의 사본"])
def test_a_notebook_under_any_extension(name):
    own = [files.File(name, notebook(WALD).encode), files.File("settings.json", b'{"cell": 1}'.strip)]
    assert [[cell.code for cell in cells] for cells in Submission("", files=own).code(None).values()] == [[WALD]]


@pytest.mark.parametrize("name", ["hw.py.txt", "hw.txt", "hw.ipynb"])
def test_a_script_under_another_extension(name):
    assert Submission("", files=[files.File(name, WALD.encode)]).code(None)[name][0].code == WALD


@pytest.mark.parametrize(
    "names",
    [
        ["./", "./kim.py", "./lee.py"],
        ["/", "kim.py", "lee.py"],
        ["hw\\kim.py", "hw\\lee.py"],
        ["a/", "a/b/", "a/b/kim.py", "a/b/lee.py", "a/b/~$report.docx", "__MACOSX/a/b/._kim.py"],
        ["a/", "a/b/kim/", "a/b/kim/src/hw.py", "a/b/lee/"],
        ["kim/hw.py", "lee/.ipynb_checkpoints/hw-checkpoint.ipynb"],
    ],
)
def test_each_tools_way_of_zipping_a_class_gives_the_same_students(file, names):
    listed = files.files_in(file("a.zip", zipped(dict.fromkeys(names, ""))), None)
    assert [each.id for each in enrolled(listed)] == ["kim", "lee"]


def test_limits_of_size_and_count(file, monkeypatch):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("a.py", bytes(files.MAX_FILE_BYTES + 1))
    [large] = files.files_in(path := file("a.zip", buffer.getvalue()), None)
    with pytest.raises(Unreadable, match="50 MB"):
        large.read()
    with pytest.raises(Unreadable, match="20,000 lines"):
        sources.cells(b"\n" * 20_001, "a.py", None)
    with pytest.raises(Unreadable, match="does not read as Python"):
        recovery.statements(sources.cells(b"(\n" * 19_000, "a.py", None))
    for limit in ("MAX_FILES", "MAX_ARCHIVE_BYTES"):
        with monkeypatch.context() as patch, pytest.raises(Refused, match="past the limit"):
            patch.setattr(files, limit, 0)
            files.files_in(path, None)


TOML_VALUES = ["0", "-1", "2", "0.5", "nan", "inf", "true", '"ko"', '"\\u0000"', "[]", "[[1]]", "{}", "1979-05-27"]
TOML_VALUES += ['["cv_variance"]', "{cv_variance = 2}", '{cv_variance = "2"}', "{other = 1}"]


@seeded
@given(st.sampled_from([*assignment.SETTINGS, "sead"]), st.sampled_from(TOML_VALUES), st.data())
def test_an_assignment_with_any_setting(file, name, value, data):
    lines = {"exercises": '["cv_variance"]', name: value}
    text = "\n".join(f"{name} = {value}" for name, value in lines.items())
    with suppress(Refused):
        task = assignment.load(file("hw.toml", data.draw(damaged(text.encode()))))
        assert list(task.rules.points) == ["cv_variance"] and task.rules.points["cv_variance"] >= 0
        assert task.rules.time_limit > 0 and 0 <= task.rules.unstable_credit <= 1
        ast.parse(starters(task)[".py"])
