# module=crf.py exercise=viterbi bugs=1 kind=partial ta=0.4 bug=runs the forward pass and stores pointers, then ends with no backtrace or return
def viterbi(emissions, transitions):
    n_tokens, n_labels = emissions.shape
    scores = emissions[0].clone()
    backpointers = []
    for t in range(1, n_tokens):
        scores, ptr = viterbi_step(scores, transitions, emissions[t])
        backpointers.append(ptr)
    last = int(scores.argmax())
    path = [last]  # BUG
