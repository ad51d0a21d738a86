# module=crf.py exercise=crf_score bugs=1 kind=slip ta=0.7 bug=the transitions are indexed as [to, from]
def crf_score(emissions, transitions, tags):
    unary = emissions.gather(1, tags[:, None]).sum()
    pairwise = transitions[tags[1:], tags[:-1]].sum()  # BUG
    return unary + pairwise
