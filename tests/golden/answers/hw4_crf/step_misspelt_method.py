# module=crf.py exercise=viterbi_step bugs=1 kind=slip bug=typo: unsqeeze for unsqueeze
def viterbi_step(previous, transitions, emission):
    table = previous.unsqeeze(1) + transitions  # BUG
    top = torch.max(table, dim=0)
    return top.values + emission, top.indices
