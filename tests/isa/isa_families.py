"""Each family of probes is one program and one recording."""

import isa_matrix
import isa_scalar

FAMILIES = {
    table.__name__: table
    for table in (
        isa_scalar.integer,
        isa_scalar.floating,
        isa_scalar.conversion,
        isa_scalar.comparison,
        isa_scalar.collective,
        isa_scalar.memory,
        isa_matrix.matrix_product,
        isa_matrix.matrix_transfer,
    )
}
# The arguments of runtime_calls.cu. An error in a kernel spoils its process, so each has a run of its own.
RUNTIME_SCENARIOS = (
    "calls",
    "waits",
    "captures",
    "textures",
    "names",
    "illegal_address",
    "misaligned",
    "trap",
    "assert",
)
