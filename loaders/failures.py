"""Say why a file could not be read."""

from headwater.graph.errors import HeadwaterError
from headwater.loaders.sources.files import reason_for

_ERROR_CHARACTERS = 200  # A library's error may quote a whole record.


def describe_failure(format: str, error: Exception) -> str:
    if isinstance(error, HeadwaterError | OSError):
        return reason_for(error)
    return f"the {format} loader failed on it ({type(error).__name__}: {str(error)[:_ERROR_CHARACTERS]})"
