"""Any input gives a result or a clear error: never a traceback, never a silent zero."""

import ast
import io
import json
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.grader.answers import RIGHT, WALD, notebook, verdicts, zipped
from wilks.grader import assignment
from wilks.grader.intake import recovery, sources, submissions
from wilks.grader.messages import Refused, Unreadable
from wilks.grader.output.gradebook import Sheet
from wilks.grader.output.starter import starter

pytestmark = pytest.mark.filterwarnings("ignore::SyntaxWarning")
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)
encodings = st.sampled_from([None, "cp949", "utf-16"])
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
        assert record["score"] or record["doubts"] or "wrong" in verdicts(record)


@seeded
@given(damaged(zipped({"김_1_2_a.py": WALD, "b_3_4_b.zip": zipped({"c.py": WALD})})), encodings)
def test_a_damaged_zip(file, data, encoding):
    with suppress(Refused):
        for submission in submissions.group(submissions.files_in(file("a.zip", data), encoding))[1]:
            with suppress(Unreadable):
                for cells in submission.code(encoding).values():
                    assert cells[0].code == WALD or encoding == "utf-16" or not cells[0].code


NAME_PARTS = ["a", "/", "\\", ".", "_1", "_LATE", "_assignsubmission_file", ".py", "한", " ", "\n", "C:"]


@seeded
@given(st.sets(st.lists(st.sampled_from(NAME_PARTS), min_size=1, max_size=6).map("".join), min_size=1, max_size=4))
def test_with_any_names_in_a_zip_each_file_goes_to_one_student(file, names):
    with suppress(Refused):
        files = submissions.files_in(file("a.zip", zipped({name: name for name in names})), None)
        found = submissions.group(files)[1]
        assert sorted(file.read() for each in found for file in each.files) == sorted(f.read() for f in files)
        assert all(each.id and each.id.isprintable() for each in found)


@pytest.mark.parametrize("name", ["../a.py", "/a.py", "a/../../b.py", "..\\a.py", "C:\\a.py"])
def test_a_path_that_escapes_refuses_the_archive(file, name):
    with pytest.raises(Refused, match="escapes"):
        submissions.files_in(file("a.zip", zipped({"b.py": "", name: ""})), None)


@pytest.mark.parametrize(
    ("name", "saved_in", "setting"),
    [("홍창호", "cp949", "cp949"), ("김하나", "utf-8", "cp949"), ("kim", "ascii", "utf-16")],
)
def test_names_in_a_zip_that_does_not_flag_its_encoding(file, name, saved_in, setting):
    stand_in = "X" * len(name.encode(saved_in))
    data = zipped({f"{stand_in}.py": ""}).replace(stand_in.encode(), name.encode(saved_in))
    assert submissions.files_in(file("a.zip", data), setting)[0].path == f"{name}.py"


@pytest.mark.parametrize(
    "names",
    [
        ["./", "./kim.py", "./lee.py"],
        ["/", "kim.py", "lee.py"],
        ["hw\\kim.py", "hw\\lee.py"],
        ["a/", "a/b/", "a/b/kim.py", "a/b/lee.py", "a/b/~$report.docx"],
        ["a/", "a/b/kim/", "a/b/kim/src/hw.py", "a/b/lee/"],
    ],
)
def test_each_tools_way_of_zipping_a_class_gives_the_same_students(file, names):
    files = submissions.files_in(file("a.zip", zipped(dict.fromkeys(names, ""))), None)
    assert [each.id for each in submissions.group(files)[1]] == ["kim", "lee"]


def test_student_numbers_are_not_merged_by_a_name_that_looks_like_canvas():
    names = ["20261234_1_2_hw.py", "20261235_1_2_hw.py", "20261236_2_2_hw.py"]
    assert len(submissions.group([submissions.File(name, bytes) for name in names])[1]) == 3


def test_a_coding_line_counts_in_python_source_alone():
    text = "# coding: cp949\n# 숙제\n"
    assert sources.decode(text.encode("cp949"), "hw.py", None) == text
    assert sources.decode(text.encode("utf-8-sig"), "hw.toml", None) == text


def test_a_sheet_that_has_the_ids_in_two_columns_is_refused_unless_they_agree(file):
    assert Sheet(file("a.csv", b"No,ID,Grade\n1,1,\n2,2,\n"), None, "files", ["1", "2"], None).row_of["2"][0] == "2"
    with pytest.raises(Refused, match="'No' and 'ID'"):
        Sheet(file("a.csv", b"No,ID,Grade\n1,2,\n2,1,\n"), None, "files", ["1", "2"], None)


def test_limits_of_size_and_count(file, monkeypatch):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("a.py", bytes(submissions.MAX_FILE_BYTES + 1))
    [large] = submissions.files_in(path := file("a.zip", buffer.getvalue()), None)
    with pytest.raises(Unreadable, match="50 MB"):
        large.read()
    with pytest.raises(Unreadable, match="20,000 lines"):
        sources.cells(b"\n" * 20_001, "a.py", None)
    with pytest.raises(Unreadable, match="does not read as Python"):
        recovery.statements(sources.cells(b"(\n" * 19_000, "a.py", None))
    for limit in ("MAX_FILES", "MAX_ARCHIVE_BYTES"):
        with monkeypatch.context() as patch, pytest.raises(Refused, match="past the limit"):
            patch.setattr(submissions, limit, 0)
            submissions.files_in(path, None)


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
        ast.parse(starter(task))


@seeded
@given(
    damaged("Student,ID,HW (5)\nPoints Possible,,2\n김,11,\nLee,12,\n".encode()) | st.binary(),
    st.sampled_from(["canvas", "moodle", "files"]),
    encodings,
)
def test_a_sheet_takes_the_grade_in_its_students_row_alone(file, data, system, encoding):
    with suppress(Refused):
        sheet = Sheet(file("a.csv", data), None, system, ["11"], encoding)
        sheet.fit(2, rescale=False)
        assert sheet.filled([{"id": "11", "score": 98765}]).count(b"98765") == 1
        assert "98765" in sheet.row_of["11"] and "11" in "".join(sheet.row_of["11"])


@pytest.mark.parametrize(
    ("rows", "maximum"), [("    Points Possible,,20\n", 20), (",,Manual Posting\n가능한 점수,,20\n", 20), ("", None)]
)
def test_canvas_says_what_the_grade_is_out_of_in_any_language(file, rows, maximum):
    text = f"Student,ID,HW (5)\n{rows}김,11,7\n평균,,7\n"
    assert Sheet(file("a.csv", text.encode()), None, "canvas", ["11"], None).maximum() == maximum
