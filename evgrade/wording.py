"""Wording that messages share."""


def counted(count: int, noun: str) -> str:
    """Give a count with its noun, as in "1 item" and "1,200 items"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def clipped(text: str, length: int) -> str:
    """Shorten text to `length` with an ellipsis, between words where there are any."""
    if len(text) <= length:
        return text
    start = text[: length - 1]
    return f"{start.rpartition(' ')[0] if ' ' in start[length // 2 :] else start}…"
