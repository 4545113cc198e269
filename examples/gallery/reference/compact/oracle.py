def oracle(x):
    kept = x[x > 0]
    return kept, len(kept)
