"""The model's error on recorded times of kernels of varied structure must not grow."""

import json
import subprocess
import sys

# Compilers differ a little in the registers that they use.
SLACK = {"median": 0.015, "worst": 0.05}


def test_the_error_on_recorded_times_has_not_grown(programs, root, tmp_path):
    kernels, found = root / "benchmarks" / "kernels", tmp_path / "errors.json"
    subprocess.run(
        [sys.executable, kernels / "model_accuracy.py", "--only", "^held_out", "--json", found], check=True
    )
    errors, recorded = (
        json.loads(found.read_text()),
        json.loads((kernels / "errors.json").read_text()),
    )
    assert errors.keys() == recorded.keys()
    for group, limits in recorded.items():
        for measure, limit in limits.items():
            assert errors[group][measure] <= limit + SLACK[measure], (group, measure)
