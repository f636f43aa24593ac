"""The errors that users can mend. Pages and commands show their message, and no traceback."""


class InputError(ValueError):
    """Bad input. The message is one sentence that names the file, the cause and the way out."""


class LimitError(InputError):
    """Input past one of the stated limits."""


class InputNote(UserWarning):
    """What the library skipped, left out or guessed. Pages and commands show the same as notes."""
