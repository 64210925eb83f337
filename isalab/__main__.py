"""`python -m isalab` is the `isalab` command."""

from isalab.cli import main

raise SystemExit(main())
