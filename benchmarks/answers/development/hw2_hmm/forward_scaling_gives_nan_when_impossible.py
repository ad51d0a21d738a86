# module=hmm.py exercise=forward bugs=1 kind=edge ta=0.9 bug=The scaled forward pass divides by zero on an impossible sentence and returns NaN instead of -inf.
def forward(hmm, words):
    # Rabiner's scaling
    A, B = np.exp(hmm.log_trans.astype(float)), np.exp(hmm.log_emit.astype(float))
    a = np.exp(hmm.log_start.astype(float))
    loglik = 0.0
    for t, w in enumerate(words):
        if t > 0:
            a = a @ A
        a = a * B[:, hmm.word_index.get(w, len(hmm.words) - 1)]
        c = a.sum()  # BUG
        a = a / c  # BUG
        loglik += np.log(c)
    return float(loglik + np.log(a @ np.exp(hmm.log_stop)))
