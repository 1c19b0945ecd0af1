"""Made-up issues of the Bundesagentur, laid out as its clients describe them."""

import io
from zipfile import ZipFile

import numpy as np
import pandas as pd
import xlsxwriter


def workbook(table, months, names, as_text):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True, "default_date_format": "mmm yy"}) as book:
        book.add_worksheet("Impressum").write_row(3, 0, ["Berichtsmonat:", "?"])
        sheet = book.add_worksheet("Übersicht_Kreise")
        rows = [
            ["Arbeitslose und Arbeitslosenquoten"],
            [],
            ["Gebiet", f"JD {months[0].year}", *months.to_timestamp().to_pydatetime()],
            ["Region", months[0].year, *range(1, len(months) + 1)],
            ["Deutschland", 1, *[1] * len(months)],
        ]
        for key, values in table.reindex(columns=months).iterrows():
            cells = [as_text(x) if x > 0 else "*" if x < 0 else 0 for x in values]
            rows.append([f"{key} {names.get(key, 'Ort')}", 1, *cells])
        for number, row in enumerate([*rows, [], ["© Statistik der Bundesagentur für Arbeit"]]):
            sheet.write_row(number, 0, row)
    return buffer.getvalue()


def issue(month, counts, labour_force, names=()):
    """From tables of Kreis x month. A negative count is withheld."""
    month = pd.Period(month, "M")
    months = pd.period_range(f"{month.year - 1}-01", f"{month.year}-12", freq="M")
    counts = counts.loc[:, months[0] : month]
    counts = counts[counts.iloc[:, -1].notna()]
    rates = (100 * counts / labour_force.reindex_like(counts)).round(1)
    buffer, stem = io.BytesIO(), f"{month.strftime('%Y%m')}_Heft_pol_SGBI_Arbeitslose"
    with ZipFile(buffer, "w") as archive:
        persons = workbook(counts, months, dict(names), lambda x: f"{x:,.0f}".replace(",", "."))
        archive.writestr(f"{stem}.xlsx", persons)
        archive.writestr(f"{stem}nQuoten.xlsx", workbook(rates, months, dict(names), float))
    return buffer.getvalue()


def redrawn(counts, labour_force, donor, heir, month, share, rate=1.0):
    """From `month` on, a share of the donor is the heir's, at `rate` times the donor's rate."""
    for table, moved in ((counts, min(share * rate, 1)), (labour_force, share)):
        if heir not in table.index:
            table.loc[heir] = np.nan
        part = (moved * table.loc[donor, month:]).round()
        table.loc[heir, month:] = table.loc[heir, month:].fillna(0) + part
        table.loc[donor, month:] = (table.loc[donor, month:] - part).replace(0, np.nan)
