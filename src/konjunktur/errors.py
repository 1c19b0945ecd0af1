"""The one error that users are meant to read."""

import re
import shlex
from collections.abc import Iterable
from difflib import get_close_matches

import click


class UserError(click.ClickException):
    """A fault in the input or the settings. Its message names the cause and what settles it.

    Commands print it without a traceback.
    """

    def _render_traceback_(self) -> list[str]:
        """What a notebook shows, by IPython's protocol."""
        return [f"Error: {self.message}"]


def listing(names: Iterable[object], most: int = 8) -> str:
    """Join names for a message, cutting a long list short."""
    texts = [str(name) for name in names]
    rest = f" and {len(texts) - most} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest


def suggestion(wrong: str, known: Iterable[str]) -> str:
    """Offer the nearest known name, or else all of them."""
    names = list(known)
    if nearest := get_close_matches(wrong, names, n=1):
        return f"Did you mean '{nearest[0]}'?"
    return f"Choose from: {listing(names, most=20)}." if names else "There is none to choose."


def quoted(text: str) -> str:
    """For a shell. Double quotes serve Windows' too, where the text allows them."""
    return shlex.quote(text) if re.search(r'["$`!\\]', text) else f'"{text}"'
