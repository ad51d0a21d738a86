# module=crf.py exercise=viterbi bugs=1 kind=slip ta=0.7 bug=The backtrace goes through the pointer rows from first to last.
def viterbi(emissions, transitions):
    score = emissions[0]
    backpointers = []
    for emission in emissions[1:]:
        score, bp = viterbi_step(score, transitions, emission)
        backpointers.append(bp)
    tag = score.argmax().item()
    best_path = [tag]
    for bp in backpointers:  # BUG
        tag = bp[tag].item()
        best_path.insert(0, tag)
    return best_path, score.max().item()
