"""Series from FRED, through fredapi, with the safeguards that it lacks."""

from dataclasses import dataclass, field
from urllib.parse import quote
from xml.etree import ElementTree

import fredapi

from konjunktur.errors import UserError
from konjunktur.sources.retries import Client, Refused, RequestFailed


class GuardedFred(fredapi.Fred):
    def __init__(self, client: "FredClient") -> None:
        """fredapi's own would install a proxy of None for HTTPS where only HTTP_PROXY is set."""
        self.client, self.root_url = client, client.url

    def _Fred__fetch_data(self, url: str) -> ElementTree.Element:
        """Replaces fredapi's request, which has no time-out and drops the HTTP status.

        It has no public way to do so, which is why its version is pinned.
        """
        try:
            content = self.client.get(f"{url}&api_key={quote(self.client.api_key)}")
            reply = ElementTree.fromstring(content)
        except Refused as refused:
            raise explained(refused) from None
        except ElementTree.ParseError:
            reply = ElementTree.Element("nothing")
        if reply.tag != "observations" or len(reply) < int(reply.get("count", 0)):
            raise RequestFailed("the reply was cut off or not FRED's", transient=True)
        return reply


def explained(refused: Refused) -> RequestFailed:
    message = refused.reply.lower()
    if b"does not exist" in message or b"variable series_id" in message:
        return RequestFailed("the series is unknown. Check its id at fred.stlouisfed.org")
    if b"api_key" in message:
        return RequestFailed("the API key was rejected. Check FRED_API_KEY or credentials.yml")
    return refused


@dataclass(frozen=True)
class FredClient(Client):
    api_key: str = field(repr=False)
    url: str = fredapi.Fred.root_url

    def csv(self, series: str) -> bytes:
        """The series as the file that FRED's website would give."""
        if not self.api_key:
            raise UserError(
                "FRED needs an API key: set FRED_API_KEY, or put 'fred: {api_key: ...}' in "
                "conf/local/credentials.yml."
            )
        try:
            return self.with_retries(lambda: self.request(series))
        except RequestFailed as failure:
            cause = str(failure)
        # Raised outside any handler, so that no earlier exception with the key in it is attached.
        raise UserError(f"Cannot get {series} from FRED: {cause}.")

    def request(self, series: str) -> bytes:
        try:
            values = GuardedFred(self).get_series(series)
        except (ValueError, TypeError):
            cause = "the reply is not a list of dates and values"
            raise RequestFailed(cause, transient=True) from None
        if values.isna().all():
            raise RequestFailed("the reply holds no values", transient=True)
        return values.rename(series).rename_axis("date").to_csv().encode()
