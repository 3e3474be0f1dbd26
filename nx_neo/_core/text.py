"""Node names as text that XML, HTML and fonts can hold."""

import re

# Control characters, lone surrogates, and the two non-characters that XML forbids.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(name: object) -> str:
    """Return `str(name)`, with a backslash escape for each character that cannot be shown."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], str(name))
