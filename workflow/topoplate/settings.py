"""A checked config, or a section of one, as jobs get it. They have none of the libraries that check it."""

from typing import Any

Config = dict[str, Any]


def unless_auto(value: Any) -> Any:
    return None if value == "auto" else value
