layer_sums_the_batch:
  CRF:
    score: 12.6 of 21
    status: failed
    hint: 'Each sentence''s loss is right, but not the way you combine them. The result is one number: their mean
      over the sentences.'
    lines:
    - '14 | return torch.stack(losses).sum()  # BUG'

marginals_right_by_gradient: full marks

partition_guesses:
  log_partition:
    score: 0.65 of 18
    status: failed
    hint: Only the emissions count in your version. Each pair of neighbouring labels has a score too.
    lines:
    - 4 | emissions.logsumexp(1).sum(),
    - 8 | return guesses[0]

partition_helper_overflows:
  log_partition:
    score: 10.73 of 18
    status: failed
    hint: Small scores work, but large ones overflow or underflow. Can you get there without taking exp of a raw
      score?
    lines:
    - '3 | return values.exp().sum(0).log()  # BUG'
    - 9 | running = add_logs(running[:, None] + transitions) + row
    - 10 | return add_logs(running)

partition_wrong_axis:
  log_partition:
    score: 10.8 of 18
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
    hint: 'It is right for one token and wrong from two, so look at what a later token adds: which transition, and
      whose emission.'
    lines:
    - 3 | total = emissions[0, tags[0]]
    - '4 | for t in range(1, len(tags) - 1):  # BUG'
    - 5 | total = total + emissions[t, tags[t]]

step_misspelt_method:
  viterbi_step:
    score: 1.6 of 4
    status: failed
    hint: A value is not of the type that the line takes it for, or an attribute is misspelt or never set. Print
      the value's type just before that line.
    lines:
    - '3 | table = previous.unsqeeze(1) + transitions  # BUG'

viterbi_empty_path:
  viterbi:
    score: 4.03 of 12
    status: failed
    hint: The path does not have one label for each token. There is one row of pointers fewer than there are tokens.

viterbi_tries_every_path:
  viterbi:
    score: 2.1 of 12
    status: timeout
    summary: Your code ran out of time. Its tests have 20 seconds in all. Look for a loop that never ends, or for
      work that grows exponentially.
    hint: Even this small input takes a great many steps. Look for work that is repeated, or that grows exponentially.
    lines:
    - 9 | return sum(e[t][y] for t, y in enumerate(path)) + sum(tr[a][b] for a, b in zip(path, path[1:]))
