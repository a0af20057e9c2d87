"""The one family of errors. Each message is a single line, fit to show to a user."""


class AgogicError(Exception):
    """Anything that agogic refuses or cannot do."""


class InputError(AgogicError):
    """A file, array or option that cannot be used. The message reads "NAME: cause"."""


class MismatchError(AgogicError):
    """The recording is not a performance of the score."""
