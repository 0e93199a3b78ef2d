"""``python -m fastlife``."""

import sys

from fastlife._cli import main

if __name__ == "__main__":
    sys.exit(main())
