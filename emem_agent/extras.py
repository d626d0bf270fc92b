"""Optional dependencies."""

from importlib.util import find_spec

from emem_agent.errors import InputError


def install(extra: str) -> str:
    """The command names a path, since the published package of this name is someone else's."""
    target = f".[{extra}]" if extra else "."
    return f'In a clone of emem-bench, run: pip install "{target}"'


def require(extra: str, purpose: str, *modules: str) -> None:
    if missing := [module for module in modules if find_spec(module) is None]:
        raise InputError(f"{purpose} needs {', '.join(missing)}. {install(extra)}")
