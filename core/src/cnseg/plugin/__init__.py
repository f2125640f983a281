"""The public contract, and the one module that a plugin imports.

The kernel helpers load numba, so import them only in a module that is itself imported late.
"""

import lazy_loader

# The names are in `__init__.pyi`, and each loads on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
