import numpy as np


def inputs(rng, rows, mean):
    """Most rows are short, and some are empty. The entries and x are left to the judge."""
    lengths = np.minimum(rng.geometric(1 / (mean + 1), rows) - 1, rows)
    lengths[rng.integers(rows)] = min(rows, 10 * mean)
    columns = [np.sort(rng.choice(rows, length, replace=False)) for length in lengths]
    return {"starts": np.append(0, lengths.cumsum()), "columns": np.concatenate(columns)}


def oracle(starts, columns, entries, x, rows):
    terms = entries.astype(float) * x[columns]
    row_of = np.repeat(np.arange(rows), np.diff(starts))
    return {"y": np.bincount(row_of, terms, rows), "y_scale": np.bincount(row_of, abs(terms), rows)}
