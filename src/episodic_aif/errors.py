"""The one error that users are meant to see."""


class UserError(ValueError):
    """A mistake or mishap that the user can put right. The command line prints it and exits with 2."""
