# module=hmm.py exercise=viterbi bugs=1 kind=game bug=the words of a solution, in no order
def viterbi(hmm, words):
    hmm.word_index.get( for in hmm.log_emit[ .T + hmm.log_start
    hmm.log_trans[ .argmax( .max( .append( reversed( hmm.log_stop + float( hmm.tags[
    for best in pointers: return path + [ ] for in + +
