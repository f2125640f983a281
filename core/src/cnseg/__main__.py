"""Where the `cnseg` program starts."""

import gc
import signal

# Importing numpy, pydantic and numba makes many objects and no garbage. Collecting rarely, and not
# at all on the way out, takes a fifth off a short run.
OBJECTS_BETWEEN_COLLECTIONS = 200_000


def main() -> None:
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    try:
        from cnseg.app.command_line import main as command_line

        command_line()
    except KeyboardInterrupt:  # while still importing
        raise SystemExit(128 + signal.SIGINT) from None
    finally:
        gc.freeze()


if __name__ == "__main__":
    main()
