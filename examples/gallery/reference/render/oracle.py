import numpy as np


def inputs(rng, scene, count, side):
    centres = (
        rng.integers(side, size=(count, 2))
        if scene != "pile"
        else rng.integers(9, size=(count, 2)) + side // 2
    )
    radii = rng.integers(1, 4 if scene == "snow" else side // 3, size=count)
    return {"discs": np.column_stack([centres, radii, rng.random(count), rng.uniform(0.2, 0.8, count)])}


def oracle(discs, side):
    image = np.ones((side, side))
    row, column = np.ogrid[:side, :side]
    for x, y, radius, grey, opacity in discs.astype(float):
        inside = (column - x) ** 2 + (row - y) ** 2 <= radius**2
        image[inside] += opacity * (grey - image[inside])
    return image
