"""Grows all the paths by one token at a time."""


def all_paths(emissions, transitions):
    first, *later = emissions.tolist()
    moves = transitions.tolist()
    scores = {(label,): score for label, score in enumerate(first)}
    for row in later:
        scores = {
            (*path, label): score + moves[path[-1]][label] + emission
            for path, score in scores.items()
            for label, emission in enumerate(row)
        }
    return scores
