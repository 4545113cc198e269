"""Spells out the characters that a terminal would act on, in all text that Python prints or puts on a page.

Names and source lines never pass through the judge, whose reports follow the same rule. A test holds this to
common/harmless_text.cpp, so that a character reads the same wherever it appears.
"""

import re

# Controls but tab and newline, marks that break or reorder a line, and halves of surrogate pairs.
HARMFUL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def _spelt_out(match: re.Match[str]) -> str:
    # Python reads a byte that is not UTF-8 as one of these.
    is_raw_byte = "\udc80" <= match[0] <= "\udcff"
    data = match[0].encode(errors="surrogateescape" if is_raw_byte else "surrogatepass")
    return "".join(f"\\x{byte:02x}" for byte in data)


def escaped(text: str) -> str:
    return HARMFUL.sub(_spelt_out, text.replace("\r\n", "\n"))
