"""The exceptions that the estimator raises on purpose. Each message is one line."""

import difflib
from collections.abc import Iterable


class EstimatorError(Exception):
    """A file or a model cannot be used."""


class RequestError(EstimatorError, ValueError):
    """The request itself is wrong, such as an unknown name."""


def suggest(word: str, known: Iterable[str]) -> str:
    """The likely fix for a misspelt name: the nearest known ones, or else a list."""
    names = list(known)
    near = difflib.get_close_matches(word.lower().replace(" ", "_"), names, n=2)
    if near:
        return f"did you mean {' or '.join(map(repr, near))}?"
    return f"choose from {', '.join(names if len(names) <= 40 else [*names[:3], '...'])}"
