import sys

from trodden.cli import main

sys.exit(main())
