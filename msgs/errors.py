"""The errors that every package shares."""

import difflib
from collections.abc import Iterable


class UserError(Exception):
    """A mistake that the user can mend. Commands print it as one sentence, with no traceback."""


class BadMessage(ValueError):
    """One unusable message. The runtime counts it and carries on."""


def suggest(name: object, valid: Iterable[str]) -> str:
    """A closing sentence for an error about `name`: the nearest valid name, or else all of them."""
    names = sorted(valid)
    if nearest := difflib.get_close_matches(str(name), names, n=1, cutoff=0.5):
        return f"Did you mean '{nearest[0]}'?"
    return f"Choose from: {', '.join(names)}." if names else "There are none to choose from."
