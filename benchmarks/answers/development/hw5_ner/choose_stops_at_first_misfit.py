# module=active.py exercise=choose_sentences bugs=1 kind=slip ta=0.7 bug=stops at the first sentence that does not fit instead of passing over it
def choose_sentences(uncertainty, lengths, labelled, budget):
    candidates = set(range(len(lengths))) - set(labelled)
    chosen = []
    for i in sorted(candidates, key=lambda k: (-uncertainty[k], k)):
        if lengths[i] > budget:
            break  # BUG
        chosen.append(i)
        budget -= lengths[i]
    return chosen
