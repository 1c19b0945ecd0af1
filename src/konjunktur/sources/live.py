"""What a live run fetches: FRED's series, addresses, and the Bundesagentur's monthly issues."""

import time
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from konjunktur.calendar import MONTHLY, month_number
from konjunktur.errors import UserError
from konjunktur.runtime.claims import PARTIAL, claim, sweep
from konjunktur.runtime.terminal import echo
from konjunktur.sources import issues
from konjunktur.sources.files import Files
from konjunktur.sources.fred import FredClient
from konjunktur.sources.retries import RequestFailed

# Without a network, issues that are kept still serve if the newest is at most this old.
CURRENT_MONTHS = 2


@dataclass(frozen=True)
class Live:
    client: FredClient
    pace: float  # seconds between two issues, since the Bundesagentur soon answers 429

    def fred(self, series: str) -> bytes:
        return self.client.csv(series)

    def table(self, url: str) -> bytes:
        try:
            content = self.client.with_retries(lambda: self.client.get(url, "Download"))
        except RequestFailed as failure:
            raise UserError(f"Cannot fetch {url}: {failure}.") from None
        if content.lstrip().startswith(b"<"):
            raise UserError(
                f"{url} answered with a page or an XML ticket, not a table. Check the address, or "
                "ask for less at once."
            )
        return content

    def issues(self, server: str, covered: int, files: Files) -> list[str]:
        """The kept issues' paths, after fetching the newest and those that lead up to it from the
        month `covered`. Of a year's issues only the last is needed."""
        folder, today = files.downloads / "bundesagentur", date.today()
        sweep(folder, PARTIAL)
        kept = {
            issues.month_of(name, files.read(name)): name
            for name in files.listed(str(folder))
            if folder.is_dir()
        }
        newest, last_month = None, month_number(today.year, today.month) - 1
        try:
            newest = self.keep(server, None, folder, kept, files)
            for month in issues.lacking(covered, list(kept), newest):
                time.sleep(self.pace)
                self.keep(server, month, folder, kept, files)
        except RequestFailed as failure:
            is_current = max(kept, default=covered) >= last_month + 1 - CURRENT_MONTHS
            latest = max(kept) if kept and (newest or is_current) else last_month
            wanted: list[int | None] = [*issues.lacking(covered, list(kept), latest)]
            wanted += [] if newest or is_current else [None]
            if wanted:
                addresses = "".join(f"\n  {issues.address(server, month)}" for month in wanted)
                raise UserError(
                    f"Cannot fetch the Bundesagentur's issues: {failure}. Fetch these in a "
                    f"browser:{addresses}\nPut them into {folder} and run the same command again."
                ) from None
            echo(
                f"! No newer issue than {MONTHLY.text(latest)} could be asked for: {failure}.",
                "yellow",
            )
        return list({month // MONTHLY.year: kept[month] for month in sorted(kept)}.values())

    def keep(
        self, server: str, month: int | None, folder: Path, kept: dict[int, str], files: Files
    ) -> int:
        """Fetch an issue, by default the newest. It appears in the folder whole or not at all."""
        url = issues.address(server, month)
        label = f"Bundesagentur, {'newest issue' if month is None else MONTHLY.text(month)}"

        def whole() -> tuple[bytes, int]:
            content = self.client.get(url, label)
            try:
                found = issues.month_of(url, content)
            except UserError:
                raise RequestFailed("the reply was cut off or no issue", transient=True) from None
            if month not in (None, found):
                raise RequestFailed(f"{url} holds the issue of {MONTHLY.text(found)}")
            return content, found

        content, found = self.client.with_retries(whole)
        path = Path(kept.get(found, folder / issues.address(server, found).rsplit("/", 1)[1]))
        with claim(folder, PARTIAL) as partial:
            partial.write_bytes(content)
            partial.replace(path)
        kept[found], files.contents[str(path)] = str(path), content
        return found
