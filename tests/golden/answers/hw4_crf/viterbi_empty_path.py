# module=crf.py exercise=viterbi bugs=1 kind=partial bug=the score is right, and the path is left for later
def viterbi(emissions, transitions):
    current = emissions[0]
    pointers = []
    for t in range(1, len(emissions)):
        current, came_from = viterbi_step(current, transitions, emissions[t])
        pointers.append(came_from)
    path = []  # BUG
    return path, float(current.max())  # BUG
