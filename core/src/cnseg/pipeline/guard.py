"""Puts a plugin's name on whatever goes wrong inside it."""

from collections.abc import Iterator
from contextlib import contextmanager

from cnseg.contracts.method import Method
from cnseg.contracts.results import InvalidResultError
from cnseg.errors import CnsegError, PluginError


@contextmanager
def blaming(method: Method) -> Iterator[None]:
    try:
        yield
    except CnsegError:
        raise
    except InvalidResultError as error:
        raise PluginError(
            f"{method.kind} '{method.name}' gave an invalid result: {error}"
        ) from None
    except (Exception, SystemExit) as error:
        cause = f"{type(error).__name__}: {error}"
        raise PluginError(f"{method.kind} '{method.name}' failed with {cause}") from error
