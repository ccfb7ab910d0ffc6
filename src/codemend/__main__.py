"""`python -m codemend`."""

import sys

from codemend.cli import main

if __name__ == "__main__":
    sys.exit(main())
