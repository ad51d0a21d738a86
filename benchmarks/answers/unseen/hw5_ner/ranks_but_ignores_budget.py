# module=active.py exercise=choose_sentences bugs=1 kind=partial ta=0.4 bug=Ranks the unlabelled sentences but never applies the budget.
def choose_sentences(uncertainty, lengths, labelled, budget):
    candidates = [i for i in range(len(uncertainty)) if i not in labelled]
    candidates.sort(key=lambda i: -uncertainty[i])
    chosen = []
    for i in candidates:
        chosen.append(i)  # BUG
    return chosen
