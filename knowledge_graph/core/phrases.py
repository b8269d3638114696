"""Counts and times in words, and lists as people type them: the same in every face."""

import time


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or f'{noun}s'}"


def day(seconds: float) -> str:
    return _local("%Y-%m-%d", seconds)


def minute(seconds: float) -> str:
    return _local("%Y-%m-%d %H:%M", seconds)


def moment(seconds: float) -> str:
    return _local("%Y-%m-%d %H:%M:%S", seconds)


def items_in(typed: str) -> list[str]:
    """The items of a list that has commas or spaces between them."""
    return typed.replace(",", " ").split()


def _local(form: str, seconds: float) -> str:
    return time.strftime(form, time.localtime(seconds))
