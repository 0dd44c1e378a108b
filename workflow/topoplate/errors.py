"""The error for problems that a user can mend, and helpers that word it."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches

PROBLEM = "topoplate stopped: "


class UserError(Exception):
    """Says what was found, why it cannot work and what to do. Shown without a traceback."""


@contextmanager
def exit_on_user_error() -> Iterator[None]:
    """Exit with the message alone, without a traceback."""
    try:
        yield
    except UserError as error:
        sys.exit(f"{PROBLEM}{error}")


def did_you_mean(word: object, choices: Iterable[object]) -> str:
    by_folded = {str(choice).casefold(): choice for choice in choices}
    close = get_close_matches(str(word).casefold(), by_folded, n=1)
    return f' Did you mean "{by_folded[close[0]]}"?' if close else ""


def listed(items: Iterable[object], most: int = 12) -> str:
    words = [str(item) for item in items]
    rest = f" and {len(words) - most} more" if len(words) > most else ""
    return ", ".join(words[:most]) + rest if words else "none"


def nothing_left(what: str, excluded: Sequence[tuple[str, str]]) -> UserError:
    example = " For one, {}: {}.".format(*excluded[0]) if excluded else ""
    return UserError(f"No {what} is left to work on.{example}")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
