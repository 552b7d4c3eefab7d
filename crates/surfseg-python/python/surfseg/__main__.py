"""The `surfseg` command."""

import signal
import sys

from . import _native


def main() -> int:
    """Run the command line of this process, and return its exit status."""
    # Python's own handler would only act once the command had finished.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main(["surfseg", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
