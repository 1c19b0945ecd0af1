"""The one policy for asking a publisher, and for trying again."""

import ssl
from collections.abc import Callable
from dataclasses import dataclass
from http.client import HTTPException
from typing import TypeVar
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from tenacity import RetryCallState, Retrying, retry_if_exception

from konjunktur.runtime.terminal import echo, progress

Reply = TypeVar("Reply")
LARGEST_FILE, MEGABYTE = 10**9, 10**6
# FRED answers 423 as well when it limits requests.
RATE_LIMITS = (423, 429)
# A rate limit is waited out, for up to this long at a time. Other failures get only a few attempts.
LONGEST_WAIT_SECONDS, FEW_ATTEMPTS = 15 * 60, 4


class RequestFailed(Exception):
    """Its message is a cause that users may read. A transient one is worth another attempt."""

    def __init__(self, cause: str, transient: bool = False) -> None:
        super().__init__(cause)
        self.transient = transient


class RateLimited(RequestFailed):
    def __init__(self, seconds: float) -> None:
        super().__init__("its rate limit is reached", transient=True)
        self.seconds = seconds


class Refused(RequestFailed):
    """The server's own words are kept apart, since they may quote a key."""

    def __init__(self, status: int, reply: bytes) -> None:
        super().__init__(f"the request was refused (HTTP {status})")
        self.reply = reply


@dataclass(frozen=True, kw_only=True)
class Client:
    timeout: float = 20
    attempts: int = 10
    pause: float = 2  # seconds, doubling with each attempt

    def with_retries(self, request: Callable[[], Reply]) -> Reply:
        def failure(state: RetryCallState) -> BaseException | None:
            return state.outcome.exception() if state.outcome else None

        def stop(state: RetryCallState) -> bool:
            most = self.attempts if isinstance(failure(state), RateLimited) else FEW_ATTEMPTS
            return state.attempt_number >= min(most, self.attempts)

        def wait(state: RetryCallState) -> float:
            asked = error.seconds if isinstance(error := failure(state), RateLimited) else 0
            return min(
                max(asked, self.pause * 2 ** (state.attempt_number - 1)), LONGEST_WAIT_SECONDS
            )

        def announce(state: RetryCallState) -> None:
            echo(f"Trying the server again in {state.upcoming_sleep:.0f} s: {failure(state)}.")

        retry = retry_if_exception(
            lambda error: isinstance(error, RequestFailed) and error.transient
        )
        return Retrying(stop=stop, wait=wait, retry=retry, before_sleep=announce, reraise=True)(
            request
        )

    def get(self, url: str, label: str = "") -> bytes:
        """One attempt. With a label, a bar counts a large file's megabytes."""
        try:
            with urlopen(
                Request(url, headers={"User-Agent": "konjunktur"}), timeout=self.timeout
            ) as reply:
                promised, content = reply.length or 0, bytearray()
                parts = iter(lambda: reply.read(MEGABYTE), b"")
                total = -(-promised // MEGABYTE)
                for part in progress(f"{label}, MB", parts, total) if label and total else parts:
                    content += part
                    if max(len(content), promised) > LARGEST_FILE:
                        raise RequestFailed("the file is larger than 1 GB, which is the limit")
        except HTTPError as error:
            raise refusal(error) from None
        except (HTTPException, ConnectionResetError):
            raise RequestFailed("the reply was cut off", transient=True) from None
        except OSError as error:
            raise unreachable(getattr(error, "reason", error)) from None
        if not content or len(content) < promised:
            raise RequestFailed("the reply was empty or cut off", transient=True)
        return bytes(content)


def refusal(error: HTTPError) -> RequestFailed:
    with error:
        if error.code in RATE_LIMITS:
            asked = error.headers.get("Retry-After", "")
            return RateLimited(int(asked) if asked.isdecimal() else 0)
        if error.code >= 500:
            return RequestFailed(f"it is unavailable (HTTP {error.code})", transient=True)
        return Refused(error.code, error.read(MEGABYTE))


def unreachable(reason: object) -> RequestFailed:
    if isinstance(reason, ssl.SSLCertVerificationError):
        return RequestFailed(
            "its certificate is not trusted. Behind a proxy that inspects traffic, set "
            "SSL_CERT_FILE to the proxy's certificate"
        )
    timed_out = isinstance(reason, TimeoutError)
    cause = "the request timed out" if timed_out else "the server cannot be reached"
    return RequestFailed(cause, transient=True)
