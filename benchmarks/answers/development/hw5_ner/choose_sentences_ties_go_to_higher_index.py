# module=active.py exercise=choose_sentences bugs=1 kind=edge ta=0.85 bug=Sorting (uncertainty, index) pairs in reverse puts the higher index first among equals.
def choose_sentences(uncertainty, lengths, labelled, budget):
    skip = set(labelled)
    pool = [(u, i) for i, u in enumerate(uncertainty) if i not in skip]
    pool.sort(reverse=True)  # BUG
    chosen = []
    for _, i in pool:
        if lengths[i] <= budget:
            chosen.append(i)
            budget -= lengths[i]
    return chosen
