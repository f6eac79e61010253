"""The one exception that bad input raises."""


class InputError(ValueError):
    """Input that cannot be analysed. The message names the cause and the remedy."""
