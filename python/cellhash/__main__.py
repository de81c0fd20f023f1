"""Lets `python -m cellhash` stand for the command."""

import sys

from cellhash.cli import main

sys.exit(main())
