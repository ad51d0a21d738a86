# module=crf.py exercise=viterbi bugs=1 kind=edge ta=0.9 bug=Starts each maximum at -1e9, so a sentence with no possible path gets a finite score instead of -inf.
def viterbi(emissions, transitions):
    E, A = emissions.tolist(), transitions.tolist()
    n_labels = len(A)
    prev = E[0]
    back = []
    for t in range(1, len(E)):
        cur, arrows = [], []
        for j in range(n_labels):
            top, arg = -1e9, 0  # BUG
            for i in range(n_labels):
                s = prev[i] + A[i][j]
                if s > top:
                    top, arg = s, i
            cur.append(top + E[t][j])
            arrows.append(arg)
        prev = cur
        back.append(arrows)
    score = max(prev)
    y = prev.index(score)
    path = [y]
    for arrows in back[::-1]:
        y = arrows[y]
        path.append(y)
    return path[::-1], score
