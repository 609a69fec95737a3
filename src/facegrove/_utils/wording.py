"""Numbers in messages."""


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def short_number(value: float) -> str:
    """Three significant digits, or the whole part if it has more."""
    return f"{value:z.0f}" if 100 <= abs(value) < 1e15 else f"{value:z#.3g}".rstrip(".")
