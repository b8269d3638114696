"""The failures that every face turns into a message."""

import sqlite3
from collections.abc import Sequence


class UserError(Exception):
    """A failure that the user can put right: say what is wrong, what was left alone, what to do."""


class UnknownName(UserError):
    """Nothing has the name, or several things have. `nearest` holds what may have been meant."""

    def __init__(self, message: str, nearest: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.nearest = nearest


EXPECTED = (UserError, OSError, sqlite3.DatabaseError)
