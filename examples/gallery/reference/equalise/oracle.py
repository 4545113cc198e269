import numpy as np


def inputs(rng, width, height):
    murky = rng.normal(90, 12, 3 * width * height).clip(0, 255).astype(np.uint8)
    return {"in.ppm": b"P6\n%d %d\n255\n" % (width, height) + murky.tobytes()}


def oracle(files):
    *header, raster = files["in.ppm"].split(b"\n", 3)
    values = np.frombuffer(raster, np.uint8)
    counts = np.bincount(values, minlength=256)
    table = (255 * counts.cumsum() // values.size).astype(np.uint8)
    image = b"\n".join([*header, table[values].tobytes()])
    return {"out.ppm": image, "stdout": f"levels: {np.count_nonzero(counts)}"}
