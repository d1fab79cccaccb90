import sys

if not sys.flags.safe_path:
    # `python -m` puts the current folder first, where a user's own fast.py or reference.py would win.
    sys.path.append(sys.path.pop(0))

from wilks.cli import main

main(prog_name="wilks")
