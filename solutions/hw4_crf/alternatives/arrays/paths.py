"""One array with an axis for each token, in which a path is an index."""

import numpy as np


def all_paths(emissions, transitions):
    rows, moves = emissions.double().numpy(), transitions.double().numpy()
    scores = rows[0]
    for row in rows[1:]:
        scores = scores[..., None] + moves + row
    return {path: float(score) for path, score in np.ndenumerate(scores)}
