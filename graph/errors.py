"""The one error that users are meant to see."""


class HeadwaterError(Exception):
    """The work could not be done. The message is one clear sentence that names the place and, if it can, the fix."""
