"""Text that stands above the line."""

import re

_RAISED = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")


def raised(text: str) -> str:
    """Left on the line, a superscript would turn ten to the sixth into 106."""
    return text.translate(_RAISED) if re.fullmatch(r"[-+−]?\d+(,\d+)*", text.strip()) else text
