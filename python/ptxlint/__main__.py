"""`python -m ptxlint` is the program, for an environment whose bin folder is not in PATH."""

import os
import sys

from .program import Error, find_program

try:
    os.execv(find_program(), ["ptxlint", *sys.argv[1:]])
except (Error, OSError) as error:
    print(f"ptxlint: {error}", file=sys.stderr)
    sys.exit(2)
