# module=tagger.py exercise=build_tagger bugs=1 kind=slip ta=0.65 bug=the number of labels is not passed, so the encoder always gives 7 scores
def build_tagger(labels, vocab=100, hidden=64, heads=4, layers=2):
    bert = TinyBertNER(vocab=vocab, hidden=hidden, heads=heads, layers=layers)  # BUG
    return CRFTagger(bert, labels)
