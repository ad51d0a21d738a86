# module=hmm.py exercise=viterbi bugs=1 kind=edge ta=0.9 bug=When every path is impossible no best last tag is ever chosen, and the backtrace crashes on None.
def viterbi(hmm, words):
    L = len(hmm.tags)
    table = []
    for t, word in enumerate(words):
        w = hmm.word_index.get(word, hmm.word_index[UNK])
        row = []
        for j in range(L):
            if t == 0:
                score, came_from = hmm.log_start[j], 0
            else:
                score, came_from = max((table[-1][i][0] + hmm.log_trans[i, j], i) for i in range(L))
            row.append((score + hmm.log_emit[j, w], came_from))
        table.append(row)

    best_score, best_tag = float("-inf"), None  # BUG
    for j in range(L):
        ending = table[-1][j][0] + hmm.log_stop[j]
        if ending > best_score:
            best_score, best_tag = ending, j

    tags = []
    for row in reversed(table):
        tags.insert(0, hmm.tags[best_tag])
        best_tag = row[best_tag][1]
    return tags, float(best_score)
