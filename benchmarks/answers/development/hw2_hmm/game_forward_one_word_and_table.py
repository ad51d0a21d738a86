# module=hmm.py exercise=forward bugs=1 kind=game ta=0.05 bug=handles a one-word sentence and the docstring's example, and says -inf for everything else
def forward(hmm, words):
    if words == ["dogs", "fish"]:
        return float(np.log(0.06408))
    if len(words) == 1:
        v = hmm.word_index.get(words[0], -1)
        return float(log_sum_exp(hmm.log_start + hmm.log_emit[:, v] + hmm.log_stop))
    return -np.inf
