"""Copies among the shipped assignment's sample submissions."""

import re

from warpgrade import layout
from warpgrade.batch.similarity import Comparison
from warpgrade.setup import python_packages

SAMPLES = layout.SOURCE / "tests/submissions"
TEXTS = {path.parent.name: path.read_text() for path in sorted(SAMPLES.glob("rmm_*/gpu_thread.h"))}
SHARED = (layout.SOURCE / "reference/sgemm_fast/sgemm_fast.cu").read_text()


def disguised(text):
    """With other names, comments and layout, and a mistake that keeps it from compiling."""
    text = re.sub(r"\b(mat[AB]|output|N|[a-z])\b", r"my_\1", re.sub("//.*", "", text))
    return text.replace(";\n", "; /* step */\n\n").replace(" {", "\n{").replace(";", "", 1)


def ranked(texts, given=()):
    python_packages.borrow(python_packages.COMPARING)
    pairs = Comparison({id: {"rmm": text} for id, text in texts.items()}, given).pairs()
    return {(pair.first, pair.second): round(pair.similarity, 1) for pair in pairs}


def test_a_disguised_copy_comes_first():
    found = ranked(TEXTS | {"copy": disguised(TEXTS["rmm_pinned_streams"])})
    first = next(iter(found))
    assert first == ("rmm_pinned_streams", "copy")
    assert found[first] >= 0.8


def test_what_was_given_or_what_most_have_is_no_copy():
    names = ("rmm_pinned_streams", "rmm_thrust_device_vector")
    two = {name: SHARED + TEXTS[name] for name in names}
    assert ranked(two)[names] >= 0.6
    assert not ranked(two, given=[SHARED])
    assert names not in ranked(two | {name: SHARED + TEXTS[name] for name in list(TEXTS)[:4]})
