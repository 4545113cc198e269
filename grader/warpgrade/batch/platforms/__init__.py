"""Where submissions come from and grades go to. Each module holds one `base.Platform`.

They may use the readers and plain types of `batch`, and never grade. docs/architecture.md says how to
add one.
"""

from warpgrade.batch.platforms.base import Platform
from warpgrade.batch.platforms.canvas import Canvas
from warpgrade.batch.platforms.gradescope import Gradescope
from warpgrade.batch.platforms.moodle import Moodle

# The surest to recognise comes first. What none of them knows is taken for plain folders.
PLATFORMS: tuple[Platform, ...] = (Gradescope(), Moodle(), Canvas())
