# module=bio.py exercise=bio_encode bugs=2 kind=slip ta=0.55 bug=Rejects a span that ends at the last token, and looks for overlap only at a span's first token.
def bio_encode(spans, seq_len):
    result = []
    for i in range(seq_len):
        result.append("O")

    for span in spans:
        name = span[0]
        first = span[1]
        last = span[2]
        if last <= first:
            raise ValueError("empty span")
        if first < 0 or last >= seq_len:  # BUG
            raise ValueError("span is outside of the sentence")
        if result[first] != "O":  # BUG
            raise ValueError("spans overlap")
        result[first] = "B-" + name
        for i in range(first + 1, last):
            result[i] = "I-" + name
    return result
