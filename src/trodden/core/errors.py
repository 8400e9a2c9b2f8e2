"""Errors that are meant for the user's eyes."""


class TroddenError(Exception):
    """Something could not be done. The message names the cause and ends in the remedy."""


class UsageError(TroddenError):
    """The arguments or the settings are wrong; commands exit with 2."""
