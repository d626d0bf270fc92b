"""Optional dependencies."""

from importlib.util import find_spec

from emem_agent.errors import InputError


def require(extra: str, purpose: str, *modules: str) -> None:
    """The command names a path, since the package of this name on PyPI is someone else's."""
    if missing := [module for module in modules if find_spec(module) is None]:
        raise InputError(
            f'{purpose} needs {", ".join(missing)}. In a clone of emem-bench, run: pip install ".[{extra}]"'
        )
