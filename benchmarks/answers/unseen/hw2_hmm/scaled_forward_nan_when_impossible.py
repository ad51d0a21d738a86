# module=hmm.py exercise=forward bugs=1 kind=edge ta=0.9 bug=The scaled forward pass divides by a zero scale on an impossible sentence and returns NaN instead of -inf.
def forward(hmm: HMM, words: list[str]) -> float:
    """Rabiner's scaled forward pass."""
    A, B = np.exp(hmm.log_trans), np.exp(hmm.log_emit)
    belief = np.exp(hmm.log_start)
    log_p = 0.0
    for t, word in enumerate(words):
        if t:
            belief = belief @ A
        belief = belief * B[:, hmm.word_index.get(word, -1)]
        scale = belief.sum()  # BUG
        belief = belief / scale  # BUG
        log_p += np.log(scale)
    return float(log_p + np.log(belief @ np.exp(hmm.log_stop)))
