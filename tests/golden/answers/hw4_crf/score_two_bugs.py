# module=crf.py exercise=crf_score bugs=2 kind=slip bug=the last token is left out, and the transitions are read as [to, from]
def crf_score(emissions, transitions, tags):
    total = emissions[0, tags[0]]
    for t in range(1, len(tags) - 1):  # BUG
        total = total + emissions[t, tags[t]]
        total = total + transitions[tags[t], tags[t - 1]]  # BUG
    return total
