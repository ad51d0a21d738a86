accuracy_misspelt:
  token_accuracy:
    score: 5.1 of 6
    status: failed
    hint: A name is misspelt, or is not the one that you defined.
    lines:
    - '12 | return corect / tokens  # BUG'

decode_inclusive_end:
  bio_decode:
    score: 8.4 of 12
    status: failed
    hint: 'Your ends are one too small: they name a span''s last token. Ends are exclusive, as in a Python slice.'
    lines:
    - '11 | found.append((name, i, j))  # BUG'

decode_never_ends:
  bio_decode:
    score: 0 of 12
    status: timeout
    summary: Your code ran out of time. Its tests have 3 seconds in all. Look for a loop that never ends, or for
      work that grows exponentially.
    hint: A `while` loop does not end on this input. Check that each branch of its body brings the end nearer.
    lines:
    - 8 | after = first + 1
    - '9 | while after < len(labels) and labels[after] == inside:'
    - '10 | after = first + 1  # BUG'

decode_right_by_folding: full marks

decode_table_of_answers:
  bio_decode:
    score: 0 of 12
    status: failed
    summary: On inputs that you have not seen, it shows none of the work that is asked for.
    hint: It gives the same result on every small input. Check that its work is finished, and reaches the `return`.
    lines:
    - 3 | known = {
    - 7 | return known.get(tuple(labels), [])
  lenient_decode:
    score: 0 of 7
    status: failed
    summary: Write bio_decode first. What is there is no real attempt, and counts as a stub.
  bio_to_bioes:
    score: 0 of 6
    status: failed
    summary: Write bio_decode first. What is there is no real attempt, and counts as a stub.
  bioes_to_bio:
    score: 0 of 6
    status: failed
    summary: Write bio_decode first. What is there is no real attempt, and counts as a stub.
  span_f1:
    score: 0 of 15
    status: failed
    summary: Write bio_decode first. What is there is no real attempt, and counts as a stub.
  per_type_scores:
    score: 0 of 7
    status: failed
    summary: Write bio_decode first. What is there is no real attempt, and counts as a stub.

decode_wrong_helper:
  bio_decode:
    score: 11.36 of 12
    status: failed
    hint: A type such as creative-work has a hyphen of its own, and your code does not keep it whole. Which hyphen
      ends the prefix?
    lines:
    - '3 | return label.split("-")[1]  # BUG'

encode_merge_markers:
  bio_encode:
    score: 6.8 of 8
    status: failed
    hint: 'A merge in git has left its markers here: `<<<<<<<`, `=======` and `>>>>>>>`. Between them stand two
      versions of your code. Keep one, and delete the other and the markers.'
    lines:
    - '10 | <<<<<<< HEAD  # BUG'

f1_mean_of_sentences:
  span_f1:
    score: 4.5 of 15
    status: failed
    hint: You average the scores of the sentences, so an entity counts for less in a sentence that has many. Add
      up the counts first, and divide once.
    lines:
    - '14 | return tuple(sum(column) / len(rows) for column in zip(*rows))  # BUG'

f1_two_bugs:
  span_f1:
    score: 6.75 of 15
    status: failed
    hint: Two small changes are enough to mend it. Look at an operator or a term of a formula, and at the order
      of some items, indices or arguments.
    lines:
    - '10 | r, p = both / len(guessed), both / len(true)  # BUG'
    - '11 | f = p * r / (p + r)  # BUG'
    - 12 | return p, r, f

transition_ignores_type:
  is_valid_transition:
    score: 1.5 of 5
    status: failed
    hint: You let an I- label continue an entity of another type. What would B-PER I-LOC mean?
    lines:
    - '5 | return previous is not None and previous != "O"  # BUG'
