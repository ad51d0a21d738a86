# module=hmm.py exercise=forward bugs=1 kind=slip bug=syntax error: a bracket is never closed
def forward(hmm, words):
    alpha = None
    for word in words:
        emit = hmm.log_emit[:, hmm.word_index.get(word, hmm.word_index[UNK])]
        if alpha is None:
            alpha = hmm.log_start + emit
        else:
            alpha = emit + log_sum_exp(alpha[:, None] + hmm.log_trans, axis=0  # BUG
    return float(log_sum_exp(alpha + hmm.log_stop))
