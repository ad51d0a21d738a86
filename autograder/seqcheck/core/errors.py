"""The one way in which a check fails to be made."""


class Broken(Exception):
    """The check cannot be made. The text says why."""
