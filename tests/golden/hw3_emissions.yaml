align_bad_indent:
  align_labels:
    score: 5.95 of 7
    status: error
    summary: 'subwords.py, line 8: IndentationError: unindent does not match any outer indentation level'
    hint: A line is not indented as its neighbours need it to be.
    lines:
    - '8 | seen.add(w)  # BUG'

align_word_zero:
  align_labels:
    score: 4.9 of 7
    status: failed
    hint: 'The first word loses its label. Its index is 0: how does your test tell that from None?'
    lines:
    - '4 | for i, w in enumerate(word_ids):'
    - '5 | if w and (i == 0 or word_ids[i - 1] != w):  # BUG'
    - 6 | out[i] = word_labels[w]

bert_only_built:
  TinyBertNER:
    score: 0 of 32
    status: failed
    summary: It stops at `raise NotImplementedError`.
    hint: It stops at `raise NotImplementedError`, so a part of it is still to be written.
    lines:
    - 8 | self.encoder = nn.TransformerEncoder(block, num_layers=layers, enable_nested_tensor=False)
    - 9 | self.head = EmissionHead(hidden, num_labels)
    - '12 | raise NotImplementedError  # BUG'

bert_positions_of_rows:
  TinyBertNER:
    score: 22.4 of 32
    status: failed
    hint: One small change is enough to mend it. Look at a constant or a starting value.
    lines:
    - '13 | x = self.embed(ids) + self.pos(torch.arange(ids.size(0)))  # BUG'

greedy_prints:
  greedy_decode:
    score: 2.8 of 4
    status: failed
    hint: It returns None. Look for a way to its end without a `return`, or for a `return` of what `print`, `sort`
      or `append` gives. One small change is enough to mend it.
    lines:
    - '6 | print(result)  # BUG'

head_ends_in_softmax:
  EmissionHead:
    score: 2.4 of 8
    status: failed
    hint: Your head applies a softmax or its log. The loss and the CRF each normalise in their own way, and need
      the scores raw.
    lines:
    - '9 | return scores.softmax(-1)  # BUG'

loss_missing_import:
  masked_loss:
    score: 5.1 of 6
    status: failed
    hint: A name is used that is never imported.
    lines:
    - '4 | summed = F.cross_entropy(scores.reshape(len(flat), -1), flat, ignore_index=IGNORE, reduction="sum")  #
      BUG'

words_echo:
  labels_to_words:
    score: 0 of 4
    status: failed
    summary: On inputs that you have not seen, it shows none of the work that is asked for.
    hint: You pick labels by whether they are -100. A model's predictions never are, so only word_ids can say where
      words start.
    lines:
    - 3 | return list(piece_labels)
