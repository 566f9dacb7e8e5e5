"""Resizes, saves and reads a small picture with `scipy.misc`, and writes the results to the file given."""

import json
import sys

import numpy as np
import scipy.misc

picture = np.random.RandomState(0).uniform(-0.5, 0.25, (6, 4, 3))
scipy.misc.imsave("picture.png", picture)
results = {
    "float": scipy.misc.imresize(picture, [3, 5], interp="bicubic"),
    "uint8": scipy.misc.imresize((picture * 99 + 99).astype(np.uint8), 0.5),
    "percentage": scipy.misc.imresize(picture[:, :, 0], 50, interp="nearest"),
    "saved": scipy.misc.imread("picture.png"),
}
with open(sys.argv[1], "w") as file:
    json.dump({name: array.tolist() for name, array in results.items()}, file)
