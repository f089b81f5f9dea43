"""`python -m pairlens`."""

import sys

from pairlens.cli.main import main

sys.exit(main())
