fit_two_bugs:
  fit_hmm:
    score: 5.44 of 16
    status: failed
    hint: Your start probabilities ignore alpha. Every distribution is smoothed.
    lines:
    - 8 | pairs = np.full((n, n), float(alpha))
    - '15 | for a, b in zip(ks, ks[1:]):'
    - '16 | pairs[b, a] += 1  # BUG'

forward_open_bracket:
  forward:
    score: 0 of 12
    status: error
    summary: 'hmm.py, line 9: SyntaxError: ''('' was never closed'
    lines:
    - '9 | alpha = emit + log_sum_exp(alpha[:, None] + hmm.log_trans, axis=0  # BUG'

forward_tries_every_path:
  forward:
    score: 2.06 of 12
    status: timeout
    summary: Your code ran out of time. Its tests have 10 seconds in all. Look for a loop that never ends, or for
      work that grows exponentially.
    hint: Even this small input takes a great many steps. Look for work that is repeated, or that grows exponentially.
    lines:
    - '7 | for tags in product(hmm.tags, repeat=len(words)):  # BUG'
    - 8 | total = np.logaddexp(total, log_joint(hmm, words, list(tags)))

joint_unseen_word:
  log_joint:
    score: 4.2 of 6
    status: failed
    hint: An unseen word does not get the emission probabilities of "<unk>" in your version.
    lines:
    - '6 | score += hmm.log_emit[states[t], hmm.word_index[word]]  # BUG'

perplexity_constant:
  perplexity:
    score: 0 of 5
    status: failed
    hint: It gives the same result on every input, so what it computes does not reach the `return`.
    lines:
    - 3 | return 2.499

viterbi_backwards:
  viterbi:
    score: 6.54 of 16
    status: failed
    hint: Your score is right, but your path runs from the last word to the first.

viterbi_best_emission:
  viterbi:
    score: 1.42 of 16
    status: failed
    hint: Your path never ends in the first tag. Look at the range of your final search.
    lines:
    - 3 | chosen = []
    - '6 | chosen.append(hmm.tags[int(np.argmax(hmm.log_emit[:, column]))])  # BUG'
    - 7 | return chosen, log_joint(hmm, words, chosen)

viterbi_no_start:
  viterbi:
    score: 4 of 16
    status: failed
    summary: It fails an essential test, so it earns at most 25% of its points.
    hint: Your result leaves out the start probability of the first tag.

viterbi_stops_at_the_table:
  viterbi:
    score: 0 of 16
    status: missing
    summary: viterbi is still a stub.
