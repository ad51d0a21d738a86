layer_sums_the_batch:
  CRF:
    score: 14.7 of 21
    status: failed
    hint: 'Each sentence''s loss is right, but not the way you combine them. The result is one number: their mean
      over the sentences.'
    lines:
    - '14 | return torch.stack(losses).sum()  # BUG'

marginals_right_by_gradient: full marks

partition_guesses:
  log_partition:
    score: 5.4 of 18
    status: failed
    hint: Only the emissions count in your version. Each pair of neighbouring labels has a score too.
    lines:
    - 3 | guesses = [
    - 8 | return guesses[0]

partition_helper_overflows:
  log_partition:
    score: 12.6 of 18
    status: failed
    hint: Small scores work, but large ones overflow or underflow. Can you get there without taking exp of a raw
      score?
    lines:
    - '3 | return values.exp().sum(0).log()  # BUG'
    - 9 | running = add_logs(running[:, None] + transitions) + row
    - 10 | return add_logs(running)

partition_wrong_axis:
  log_partition:
    score: 12.6 of 18
    status: failed
    hint: The candidates that you combine for a label are not the ways of arriving at it. In your L by L table,
      which axis is the label before, do the earlier scores lie along it, and is it the axis that you reduce?
    lines:
    - 5 | grid = total.unsqueeze(1) + transitions + emissions[t].unsqueeze(0)
    - '6 | total = grid.logsumexp(1)  # BUG'

score_two_bugs:
  crf_score:
    score: 0 of 11
    status: failed
    hint: It passes the case of one token, and goes wrong on a longer sentence. Each token adds the emission of
      its own label, and each later token also the transition from the label before to its own.
    lines:
    - '4 | for t in range(1, len(tags) - 1):  # BUG'
    - 5 | total = total + emissions[t, tags[t]]
    - '6 | total = total + transitions[tags[t], tags[t - 1]]  # BUG'

step_misspelt_method:
  viterbi_step:
    score: 3.4 of 4
    status: failed
    hint: A name is misspelt, or is not the one that you defined.
    lines:
    - '3 | table = previous.unsqeeze(1) + transitions  # BUG'

viterbi_empty_path:
  viterbi:
    score: 4.03 of 12
    status: failed
    hint: The score is that of the best path, but the path that you return is not that path. It must hold the labels
      that earn this score, from the first token to the last.

viterbi_tries_every_path:
  viterbi:
    score: 2.1 of 12
    status: timeout
    summary: Your code ran out of time. Its tests have 20 seconds in all. Look for a loop that never ends, or for
      work that grows exponentially.
    hint: It returns on small inputs, and runs out of time on larger ones. Look for work that is repeated inside
      a loop, for a search through every possibility, or for a loop that some input never leaves.
    lines:
    - 6 | e, tr = emissions.tolist(), transitions.tolist()
    - '11 | best = max(itertools.product(range(len(tr)), repeat=len(e)), key=score)  # BUG'
    - 12 | return list(best), score(best)
