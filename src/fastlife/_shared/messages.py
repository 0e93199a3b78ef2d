"""Values as they appear in error messages."""

import reprlib

_SHORT = reprlib.Repr()
_SHORT.maxstring = _SHORT.maxother = 100


def brief(value: object) -> str:
    """Return a repr that is short, on one line and free of control characters."""
    if isinstance(value, int) and value.bit_length() > 128:  # Python refuses to print huge ints
        return f"about {'-' * (value < 0)}2^{value.bit_length() - 1}"
    return " ".join(_SHORT.repr(value).splitlines())
