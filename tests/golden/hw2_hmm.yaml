fit_two_bugs:
  fit_hmm:
    score: 7.2 of 16
    status: failed
    hint: Your start probabilities ignore alpha. Every distribution is smoothed.

forward_open_bracket:
  forward:
    score: 10.2 of 12
    status: error
    summary: 'hmm.py, line 9: SyntaxError: ''('' was never closed'
    hint: Python cannot read this code. Look for a missing colon, bracket, comma or quote, or a misspelt keyword.
    lines:
    - '9 | alpha = emit + log_sum_exp(alpha[:, None] + hmm.log_trans, axis=0  # BUG'

forward_tries_every_path:
  forward:
    score: 2.06 of 12
    status: timeout
    hint: Even this small input takes a great many steps. Look for work that is repeated, or that grows exponentially.
    lines:
    - 6 | total = -np.inf
    - '7 | for tags in product(hmm.tags, repeat=len(words)):  # BUG'
    - 8 | total = np.logaddexp(total, log_joint(hmm, words, list(tags)))

joint_unseen_word:
  log_joint:
    score: 4.2 of 6
    status: failed
    hint: An unseen word does not get the emission probabilities of "<unk>" in your version.
    lines:
    - 4 | score = hmm.log_start[states[0]] + hmm.log_stop[states[-1]]
    - '5 | for t, word in enumerate(words):'
    - '6 | score += hmm.log_emit[states[t], hmm.word_index[word]]  # BUG'

perplexity_constant:
  perplexity:
    score: 0 of 5
    status: failed
    summary: On inputs that you have not seen, it shows none of the work that is asked for.
    hint: One of its arguments is never used, so whatever depends on that is missing.
    lines:
    - 3 | return 2.499

viterbi_backwards:
  viterbi:
    score: 11.2 of 16
    status: failed
    hint: Your score is right, but your path runs from the last word to the first.
    lines:
    - '16 | return names, float(row.max())  # BUG'

viterbi_best_emission:
  viterbi:
    score: 1.42 of 16
    status: failed
    summary: On inputs that you have not seen, it shows none of the work that is asked for.
    hint: Your path never ends in the first tag. Look at the range of your final search.
    lines:
    - 5 | column = hmm.word_index.get(word, hmm.word_index[UNK])
    - '6 | chosen.append(hmm.tags[int(np.argmax(hmm.log_emit[:, column]))])  # BUG'
    - 7 | return chosen, log_joint(hmm, words, chosen)

viterbi_no_start:
  viterbi:
    score: 11.2 of 16
    status: failed
    hint: Your result leaves out the start probability of the first tag.
    lines:
    - '6 | delta[0] = hmm.log_emit[:, cols[0]]  # BUG'

viterbi_stops_at_the_table:
  viterbi:
    score: 7.2 of 16
    status: failed
    summary: It stops at `raise NotImplementedError`.
    hint: It stops at `raise NotImplementedError`, so a part of it is still to be written.
    lines:
    - 5 | table[0] = hmm.log_start + hmm.log_emit[:, cols[0]]
    - '6 | for t in range(1, len(words)):'
    - '9 | raise NotImplementedError  # BUG'
