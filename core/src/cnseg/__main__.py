"""Where the `cnseg` program starts."""

import gc

# Importing numpy, pydantic and numba makes many objects and no garbage. Collecting rarely, and not
# at all on the way out, takes a fifth off a short run.
OBJECTS_BETWEEN_COLLECTIONS = 200_000


def main() -> None:
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    from cnseg.cli.main import main as command_line

    try:
        command_line()
    finally:
        gc.freeze()


if __name__ == "__main__":
    main()
