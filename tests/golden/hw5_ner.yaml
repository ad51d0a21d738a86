batch_mask_one_too_long:
  make_batch:
    score: 4.9 of 7
    status: failed
    hint: Your mask counts the first padded position as a word. What is the last index of a sentence of n words?
    lines:
    - '11 | real[b] = torch.arange(longest) <= len(y)  # BUG'

choose_two_bugs:
  choose_sentences:
    score: 1.8 of 4
    status: failed
    hint: You start with the sentences that the CRF is surest of, which teach it least.
    lines:
    - '3 | ranked = sorted(range(len(lengths)), key=lambda i: uncertainty[i])  # BUG'
    - 4 | picked, spent = [], 0
    - '8 | if spent + lengths[i] < budget:  # BUG'

confidence_only_a_plan:
  least_confidence:
    score: 1.2 of 4
    status: failed
    hint: It returns None. Look for a way to its end without a `return`, or for a `return` of what `print`, `sort`
      or `append` gives.
    lines:
    - 3 | path, score = viterbi(emissions, transitions)
    - '4 | log_z = ...  # BUG'
    - '5 | pass  # BUG'

entropy_of_emissions:
  token_entropy:
    score: 1.2 of 4
    status: failed
    hint: Your probabilities come from the emissions alone. A word's marginals also depend on its neighbours.
    lines:
    - '3 | log_p = torch.log_softmax(emissions.detach(), dim=1)  # BUG'
    - 4 | per_word = -(log_p.exp() * log_p).sum(1)
    - 5 | return float(per_word.mean())

tagger_never_constrained:
  CRFTagger:
    score: 9.8 of 14
    status: failed
    hint: Your constrained decoding still returns invalid sequences, exactly as the unconstrained one does.
    lines:
    - 12 | emissions = self.encoder(inputs)
    - '13 | return self.crf.decode(emissions, mask)  # BUG'

train_optimiser_each_epoch:
  train:
    score: 12.6 of 18
    status: failed
    hint: Your Adam forgets its running averages, as if it were made anew. How many optimisers does one run create?
    lines:
    - '7 | adam = torch.optim.Adam(model.parameters(), lr=lr)  # BUG'
