# module=hmm.py exercise=forward bugs=1 kind=edge ta=0.9 bug=the scaled forward pass divides by zero on an impossible sentence and gives NaN
def forward(hmm, words):
    # Rabiner's scaling
    A, B = np.exp(hmm.log_trans), np.exp(hmm.log_emit)
    belief = np.exp(hmm.log_start)
    loglik = 0.0
    for t, w in enumerate(words):
        if t > 0:
            belief = belief @ A
        belief = belief * B[:, hmm.word_index.get(w, -1)]
        c = belief.sum()  # BUG
        belief = belief / c  # BUG
        loglik += np.log(c)
    return float(loglik + np.log(belief @ np.exp(hmm.log_stop)))
