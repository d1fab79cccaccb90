"""What IPython accepts beyond Python: commands, and the prompts of a pasted session."""

import ast
import re

COMMAND = re.compile(
    r"""(?mx) ^(?P<indent>[ \t]*) (?P<target>\w[\w, ]*=[ \t]*)?
    (?: %time[ \t]+ | (?P<command> (?:%%?[A-Za-z] | ![^=\n]) (?:.*\\\n)*.* | [\w.]+\?\??$ | \?\??[\w.]+$ ) )"""
)
# The rest of such a cell is another language, or goes to a file.
NOT_RUN_HERE = re.compile(
    r"\s*%%(script|bash|sh|shell|cmd|html|HTML|markdown|latex|javascript|js|svg|R|sql|cython|writefile|file)\b"
)
WRITES = re.compile(r"%%(?:writefile|file)[ \t]+(?P<append>-a[ \t]+)?['\"]?(?P<name>[^'\"\n]+?)['\"]?[ \t]*\n")
RUNS = re.compile(r"%(?:run|load)(?:[ \t]+-\w+)*[ \t]+(?:(['\"])(?P<quoted>.+?)\1|(?P<bare>\S+))")
MAY_DEFINE = re.compile(r"%(run|load|store|%cython)\b")
PYLAB = (
    "import numpy, matplotlib; import numpy as np; from matplotlib import pylab, mlab, pyplot, pyplot as plt; "
    "from pylab import *; from numpy import *"
)
FIRST_PROMPT = re.compile(r"(?m)^[ \t]*(>>>|In \[[\d ]*\]:)( |$)")
PROMPT = re.compile(r"(?m)^[ \t]*(>>>|In \[[\d ]*\]:|\.\.\.:?)( |$)")


def without_prompts(code: str) -> str:
    """The code of a pasted session. Prompts in a docstring, which are indented, do not make it one."""
    first = FIRST_PROMPT.search(code)
    return PROMPT.sub("", code) if first and not first[0][0].isspace() else code


def as_python(code: str) -> tuple[str, list[tuple[int, str]]]:
    """The code with Python for each command, on the same line; and those that became `pass`, with their lines."""
    skipped = []

    def python(found: re.Match[str]) -> str:
        if not found["command"]:
            return found["indent"] + (found["target"] or "")
        if found["command"].startswith("%pylab"):
            return found["indent"] + PYLAB
        skipped.append((code.count("\n", 0, found.start()) + 1, found[0].strip()))
        return found["indent"] + "pass" + "\n" * found[0].count("\n")

    return COMMAND.sub(python, code), skipped


def exported(node: ast.stmt) -> str | None:
    """The command that `node` stands for, in a notebook that Jupyter saved as a script."""
    match node:
        case ast.Expr(ast.Call(ast.Attribute(ast.Call(ast.Name("get_ipython")), method), args)):
            match method, [getattr(arg, "value", None) for arg in args]:
                case "run_line_magic", [str(name), str(line)]:
                    return f"%{name} {line}"
                case "run_cell_magic", [str(name), str(line), str(body)]:
                    return f"%%{name} {line}\n{body}"
    return None
