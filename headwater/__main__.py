"""The `headwater` program."""

import gc
import signal


def main() -> None:
    """Run the command line. Until its command is imported, Ctrl-C ends the process at once, with no traceback."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    from headwater import cli

    try:
        cli.main()
    finally:
        gc.freeze()  # Or Python would look through every analysis for garbage as it exits.


if __name__ == "__main__":
    main()
