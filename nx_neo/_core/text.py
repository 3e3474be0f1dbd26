"""Node names as text that XML, HTML and fonts can hold."""

import re

# Control characters, lone surrogates, and the two non-characters that XML forbids.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(name: object, keep: str = "") -> str:
    """Return `str(name)`, with a backslash escape for each unprintable character not in `keep`."""
    return _UNPRINTABLE.sub(
        lambda found: found[0] if found[0] in keep else ascii(found[0])[1:-1], str(name)
    )
