# module=weak.py exercise=dictionary_spans bugs=1 kind=slip ta=0.75 bug=the slice may run past the sentence, so a name at its end gets too large an end
def dictionary_spans(words, dictionary):
    longest = max((len(k.split(" ")) for k in dictionary), default=0)
    spans, i = [], 0
    while i < len(words):
        for n in range(longest, 0, -1):  # BUG
            phrase = " ".join(words[i : i + n])
            if phrase in dictionary:
                spans.append((dictionary[phrase], i, i + n))
                i += n
                break
        else:
            i += 1
    return spans
