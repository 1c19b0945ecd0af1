"""Kedro wraps a dataset's error. A full disk or a refused folder needs no traceback."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from kedro.io import DatasetError, SharedMemoryDataCatalog

from konjunktur.errors import UserError


def raise_plain_cause(error: Exception) -> None:
    cause: BaseException | None = error
    while cause and not isinstance(cause, UserError | OSError):
        cause = cause.__cause__
    if isinstance(cause, OSError):
        raise UserError(f"{cause}. The files published before are as they were.") from None
    if cause and cause is not error:
        raise cause from None


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except (DatasetError, OSError) as error:
        raise_plain_cause(error)
        raise


class ParallelCatalog(SharedMemoryDataCatalog):
    """An error loses its cause on the way back from ParallelRunner's processes."""

    def load(self, ds_name: str, version: str | None = None) -> Any:
        with plain_errors():
            return super().load(ds_name, version)

    def save(self, ds_name: str, data: Any) -> None:
        with plain_errors():
            super().save(ds_name, data)
