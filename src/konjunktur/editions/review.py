"""Look back from a run at the editions before it."""

import numpy as np
import pandas as pd

from konjunktur.arrays import Tables
from konjunktur.editions.archive import Archive
from konjunktur.editions.changes import HeldEnsemble, explained, shared_cells
from konjunktur.editions.edition import Damaged
from konjunktur.editions.scorecard import scorecard, track_record
from konjunktur.editions.vintage import Vintage, revision_table
from konjunktur.errors import listing
from konjunktur.methods.backtest.schedule import Schedule
from konjunktur.panel import Panel
from konjunktur.study import Study

PUBLISHED = "scorecard", "track_record", "revisions", "changes"
STATES = ["edition", "released", "state", "detail", "judged_until"]


def review_editions(
    archive: Archive,
    study: Study,
    panel: Panel,
    schedule: Schedule,
    forecasts: pd.DataFrame,
    weights: pd.DataFrame,
    **clusters: Tables,
) -> Tables:
    """The `PUBLISHED` tables, and `editions`, which says of each whether it was `scored`."""
    previous, states = None, []
    published = [forecasts[:0].assign(edition=pd.array([], "str"), model=np.nan)]
    for edition in archive.editions():
        if edition.calendar is not panel.calendar or edition.origin > panel.last_period:
            continue
        vintage, state, detail, judged = Vintage(edition, panel), "current", "", ""
        try:
            if edition.origin < panel.last_period:
                state = "scored" if vintage.is_same_data else "other_data"
            if state == "scored":
                published.append(vintage.forecasts.assign(edition=edition.name))
                previous, detail = (
                    vintage,
                    listing(sorted(key for _, key in vintage.changed_parents), 4),
                )
                judged = max(
                    vintage.forecasts.query("forecast != model")[panel.calendar.unit], default=""
                )
        except Damaged as error:
            state, detail = "damaged", str(error)
        if state != "current" or edition.is_released:
            states.append((edition.name, edition.is_released, state, detail, judged))

    cells = scorecard(panel, pd.concat(published, ignore_index=True))
    revisions = revision_table(panel, panel.values, np.zeros(panel.values.shape, dtype=bool))
    changes = shared_cells(panel, forecasts, previous.forecasts if previous else forecasts[:0])
    if previous:
        by_name = {name.removeprefix("clusters_"): each for name, each in clusters.items()}
        ensemble = HeldEnsemble(study, schedule, previous.edition.origin, weights, by_name)
        revisions, changes = previous.revisions(), explained(changes, previous, ensemble)
    return {
        "scorecard": cells,
        "track_record": track_record(cells),
        "revisions": revisions,
        "changes": changes.drop(columns="horizon"),
        "editions": pd.DataFrame(states, columns=STATES).astype(
            dict.fromkeys(STATES, "str") | {"released": bool}
        ),
    }
