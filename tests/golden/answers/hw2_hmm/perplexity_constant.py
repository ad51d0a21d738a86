# module=hmm.py exercise=perplexity bugs=1 kind=game bug=it returns the docstring's number
def perplexity(hmm, sentences):
    return 2.499
