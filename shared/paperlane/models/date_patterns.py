"""Patterns such as `MM/DD/YYYY`, which say how a box wants its date written."""

import re
from datetime import date

MONTHS = (
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
)  # fmt: skip
"""In English whatever the machine's locale, so that an output is the same everywhere."""
PART = re.compile(r"YYYY|YY|M{1,4}|DD?", re.IGNORECASE)
SEPARATORS = re.compile(r"[\W年月日]*")
ISO_PATTERN = "YYYY-MM-DD"


def parts_of(pattern: str) -> list[str]:
    """The year, month and day of a pattern in their order, such as `["MM", "DD", "YYYY"]`."""
    return PART.findall(pattern.upper())


def is_pattern(text: str) -> bool:
    """Whether the text has two or three of a year, a month and a day, and nothing else but separators."""
    kinds = [part[0] for part in parts_of(text)]
    has_each_once = len(kinds) == len(set(kinds))
    return has_each_once and "M" in kinds and len(kinds) > 1 and bool(SEPARATORS.fullmatch(PART.sub("", text)))


def checked_pattern(text: str) -> str:
    """The pattern as it is. Raises `ValueError` if it is none."""
    if not is_pattern(text):
        raise ValueError("Write a date format with YYYY, MM and DD, such as MM/DD/YYYY or D MMMM YYYY.")
    return text


def format_date(day: date, pattern: str) -> str:
    """The day, written as the pattern asks."""
    month = MONTHS[day.month - 1]
    spellings = {
        "YYYY": f"{day.year:04d}",
        "YY": f"{day.year % 100:02d}",
        "MMMM": month,
        "MMM": month[:3],
        "MM": f"{day.month:02d}",
        "M": str(day.month),
        "DD": f"{day.day:02d}",
        "D": str(day.day),
    }
    return PART.sub(lambda part: spellings[part[0].upper()], pattern)
