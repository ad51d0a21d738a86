# module=crf.py exercise=viterbi bugs=1 kind=idea ta=0.2 bug=Commits to the best label at each token given only the label before it.
def viterbi(emissions: Tensor, transitions: Tensor) -> tuple[list[int], float]:
    path = [int(emissions[0].argmax())]  # BUG
    total = float(emissions[0].max())  # BUG
    for t in range(1, len(emissions)):  # BUG
        options = transitions[path[-1]] + emissions[t]  # BUG
        path.append(int(options.argmax()))  # BUG
        total += float(options.max())  # BUG
    return path, total
