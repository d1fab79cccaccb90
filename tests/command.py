"""Running the `wilks` command in a process of its own."""

import os
import subprocess
import sys


def command_line(*arguments):
    return [sys.executable, "-m", "wilks", *map(str, arguments)]


def wilks(*arguments, cwd=None, env=None):
    environment = os.environ | (env or {})
    return subprocess.run(command_line(*arguments), cwd=cwd, env=environment, capture_output=True, encoding="utf-8")
