# module=active.py exercise=choose_sentences bugs=2 kind=slip bug=the surest sentence comes first, and one that just fits is passed over
def choose_sentences(uncertainty, lengths, labelled, budget):
    ranked = sorted(range(len(lengths)), key=lambda i: uncertainty[i])  # BUG
    picked, spent = [], 0
    for i in ranked:
        if i in labelled:
            continue
        if spent + lengths[i] < budget:  # BUG
            picked.append(i)
            spent += lengths[i]
    return picked
