import numpy as np


def oracle(image, height, width):
    padded = np.pad(image.astype(int), ((1, 1), (1, 1), (0, 0)), mode="edge")
    means = sum(padded[y : y + height, x : x + width] for y in range(3) for x in range(3)) // 9
    return np.dstack([means[..., :3], image[..., 3]])
