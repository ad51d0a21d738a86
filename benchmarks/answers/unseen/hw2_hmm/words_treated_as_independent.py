# module=hmm.py exercise=forward bugs=1 kind=idea ta=0.3 bug=Scores each word against the prior tag distribution at its position, so earlier words never inform later tags.
def forward(hmm, words):
    tag_dist = hmm.log_start  # log P(tag at this position)
    answer = 0.0
    for position, word in enumerate(words):
        if word not in hmm.word_index:
            word = UNK
        if position > 0:
            tag_dist = log_sum_exp(tag_dist[:, None] + hmm.log_trans, axis=0)
        # marginalise the tag out
        answer += log_sum_exp(tag_dist + hmm.log_emit[:, hmm.word_index[word]])  # BUG
    answer += log_sum_exp(tag_dist + hmm.log_stop)
    return float(answer)
