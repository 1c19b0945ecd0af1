"""Match ids across files, which may have lost leading zeros or changed case."""

import unicodedata
from collections import Counter
from collections.abc import Iterable

import pandas as pd

from konjunktur.errors import UserError, listing, suggestion


def loose(key: str) -> str:
    key = unicodedata.normalize("NFC", " ".join(key.split())).casefold().removesuffix(".0")
    return key.lstrip("0") if key.isdecimal() else key


def spellings(keys: Iterable[str]) -> dict[str, str]:
    """For each key, the one spelling of all that are like it: the longest, then the commonest."""
    counts = Counter(keys)
    ranked = sorted(counts, key=lambda key: (len(key), counts[key], key))
    best = {loose(key): key for key in ranked}
    return {key: best[loose(key)] for key in counts}


def match_keys(keys: Iterable[str], others: Iterable[str]) -> dict[str, str]:
    """For each key that has one, its counterpart: the same text, or else the only one like it."""
    wanted, offered = list(keys), set(others)
    matches = {key: key for key in wanted if key in offered}
    free = offered - set(matches)
    rivals = Counter(map(loose, free)) + Counter(loose(k) for k in wanted if k not in matches)
    alike = {loose(other): other for other in free}
    for key in wanted:
        if key not in matches and loose(key) in alike and rivals[loose(key)] == 2:
            matches[key] = alike[loose(key)]
    return matches


def find_node(nodes: pd.DataFrame, wanted: str | int, asker: str, level: str | None = None) -> int:
    """The row of the node with this id, or else with this name. The lowest level comes first."""
    if level is not None:
        if level not in (levels := nodes["level"].unique()):
            raise UserError(f"{asker}: there is no level '{level}'. {suggestion(level, levels)}")
        nodes = nodes[nodes["level"] == level]
    wanted = str(wanted)
    for column in ("id", "name"):
        if found := match_keys([wanted], nodes[column]).get(wanted):
            rows = nodes[nodes[column] == found]
            if (rivals := rows["id"][rows["level"] == rows["level"].iloc[0]]).size > 1:
                raise UserError(f"{asker}: '{wanted}' may be {listing(rivals)}. Give the id.")
            return int(rows.index[0])
    known = dict.fromkeys([*nodes["id"], *nodes["name"]])
    raise UserError(f"{asker}: there is no series '{wanted}'. {suggestion(wanted, known)}")
