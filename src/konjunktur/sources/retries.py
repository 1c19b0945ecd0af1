"""The one policy for trying a publisher again."""

from collections.abc import Callable
from typing import TypeVar

from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_exponential

Reply = TypeVar("Reply")


class RequestFailed(Exception):
    """Its message is a cause that users may read. A transient one is worth another attempt."""

    def __init__(self, cause: str, transient: bool = False) -> None:
        super().__init__(cause)
        self.transient = transient


def with_retries(request: Callable[[], Reply], attempts: int, pause: float) -> Reply:
    """The pause, in seconds, doubles with each attempt."""
    retrying = Retrying(
        retry=retry_if_exception(
            lambda error: isinstance(error, RequestFailed) and error.transient
        ),
        stop=stop_after_attempt(attempts),
        wait=wait_exponential(pause),
        reraise=True,
    )
    return retrying(request)
