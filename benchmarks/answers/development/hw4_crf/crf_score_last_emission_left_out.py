# module=crf.py exercise=crf_score bugs=1 kind=slip ta=0.7 bug=One loop over T - 1 steps adds both terms, so the last token's emission is left out.
def crf_score(emissions, transitions, tags):
    total = emissions.new_zeros(())  # BUG
    for t in range(len(tags) - 1):
        here, there = tags[t], tags[t + 1]
        total = total + emissions[t, here] + transitions[here, there]
    return total
