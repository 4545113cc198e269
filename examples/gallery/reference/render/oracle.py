import numpy as np


def inputs(rng, scene, count, side):
    centres = rng.integers(9 if scene == "pile" else side, size=(count, 2))
    radii = rng.integers(1, 4 if scene == "snow" else side // 3, size=count)
    return {"discs": np.column_stack([centres, radii, rng.uniform(0.2, 0.8, (count, 2))])}


def oracle(discs, side):
    image, (row, column) = np.ones((side, side)), np.ogrid[:side, :side]
    for x, y, radius, grey, opacity in discs.astype(float):
        image += opacity * (grey - image) * ((column - x) ** 2 + (row - y) ** 2 <= radius**2)
    return image
