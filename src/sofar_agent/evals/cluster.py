"""Joining a running Ray cluster."""

from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType

from sofar_agent.errors import InputError, install_extra


@contextmanager
def joined_cluster(address: str) -> Iterator[ModuleType]:
    """The `ray` module, connected. No cluster is ever started."""
    if address in ("local", ""):
        raise InputError("--ray takes a running cluster's address. For this machine alone, use --workers.")
    try:
        import ray

        connection = ray.init(address, log_to_driver=False, logging_level="error")
    except ImportError as error:
        raise InputError(f"--ray needs the `ray` extra. {install_extra('ray')}") from error
    except (ConnectionError, ValueError) as error:
        raise InputError(f"No Ray cluster answers at {address} ({error}). Check --ray.") from error
    with connection:
        yield ray
