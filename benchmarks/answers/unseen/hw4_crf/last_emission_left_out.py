# module=crf.py exercise=crf_score bugs=1 kind=slip ta=0.7 bug=One loop over the T - 1 steps also adds the emissions, so the last token's emission is left out.
def crf_score(emissions, transitions, tags):
    score = emissions.new_zeros(())  # BUG
    for t in range(len(tags) - 1):
        here, nxt = tags[t], tags[t + 1]
        score = score + emissions[t, here] + transitions[here, nxt]
    return score
