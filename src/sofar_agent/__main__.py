"""`python -m sofar_agent` is the `sofar` command."""

from sofar_agent.app.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
