"""Series from FRED, through fredapi, with the safeguards that it lacks."""

from dataclasses import dataclass, field
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import urlopen
from xml.etree import ElementTree

import fredapi

from konjunktur.errors import UserError
from konjunktur.sources.retries import RequestFailed, with_retries


class GuardedFred(fredapi.Fred):
    timeout: float

    def _Fred__fetch_data(self, url: str) -> ElementTree.Element:
        """Replaces fredapi's request, which has no time-out and drops the HTTP status.

        It has no public way to do so, which is why its version is pinned.
        """
        try:
            with urlopen(f"{url}&api_key={quote(self.api_key)}", timeout=self.timeout) as response:
                reply = ElementTree.fromstring(response.read())
        except HTTPError as error:
            raise refusal(error) from None
        except (ElementTree.ParseError, HTTPException):
            raise RequestFailed(
                "the reply was empty, cut off or not FRED's", transient=True
            ) from None
        except OSError as error:
            timed_out = isinstance(getattr(error, "reason", error), TimeoutError)
            cause = "the request timed out" if timed_out else "the server cannot be reached"
            raise RequestFailed(cause, transient=True) from None
        if reply.tag != "observations" or len(reply) < int(reply.get("count", 0)):
            raise RequestFailed("the reply was cut off or not FRED's", transient=True)
        return reply


def refusal(error: HTTPError) -> RequestFailed:
    """The server's own words are never repeated, since they may quote the key."""
    if error.code == 429:
        return RequestFailed("its rate limit of 120 requests a minute is reached", transient=True)
    if error.code >= 500:
        return RequestFailed(f"it is unavailable (HTTP {error.code})", transient=True)
    with error:
        message = error.read().lower()
    if b"does not exist" in message or b"variable series_id" in message:
        return RequestFailed("the series is unknown. Check its id at fred.stlouisfed.org")
    if b"api_key" in message:
        return RequestFailed("the API key was rejected. Check FRED_API_KEY or credentials.yml")
    return RequestFailed(f"the request was refused (HTTP {error.code})")


@dataclass(frozen=True)
class FredClient:
    api_key: str = field(repr=False)
    url: str = fredapi.Fred.root_url
    timeout: float = 20
    attempts: int = 4
    pause: float = 5

    def csv(self, series: str) -> bytes:
        """The series as the file that FRED's website would give."""
        if not self.api_key:
            raise UserError(
                "FRED needs an API key: set FRED_API_KEY, or put 'fred: {api_key: ...}' in "
                "conf/local/credentials.yml."
            )
        try:
            return with_retries(lambda: self.request(series), self.attempts, self.pause)
        except RequestFailed as failure:
            cause = str(failure)
        # Raised outside any handler, so that no earlier exception with the key in it is attached.
        raise UserError(f"Cannot get {series} from FRED: {cause}.")

    def request(self, series: str) -> bytes:
        fred = GuardedFred(api_key=self.api_key)
        fred.root_url, fred.timeout = self.url, self.timeout
        try:
            values = fred.get_series(series)
        except (ValueError, TypeError):
            cause = "the reply is not a list of dates and values"
            raise RequestFailed(cause, transient=True) from None
        if values.isna().all():
            raise RequestFailed("the reply holds no values", transient=True)
        return values.rename(series).rename_axis("date").to_csv().encode()
