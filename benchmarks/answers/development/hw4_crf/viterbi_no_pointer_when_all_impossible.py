# module=crf.py exercise=viterbi bugs=1 kind=edge ta=0.9 bug=Pointers start as None and are set only on a strict gain, so the backtrace crashes when every path is impossible.
def viterbi(emissions, transitions):
    E, A = emissions.tolist(), transitions.tolist()
    L = len(A)
    prev = E[0]
    history = []
    for row in E[1:]:
        cur, came_from = [], []
        for j in range(L):
            top, arg = float("-inf"), None  # BUG
            for i in range(L):
                s = prev[i] + A[i][j]
                if s > top:
                    top, arg = s, i
            cur.append(top + row[j])
            came_from.append(arg)
        history.append(came_from)
        prev = cur
    score = max(prev)
    path = [prev.index(score)]
    for came_from in history[::-1]:
        path.append(came_from[path[-1]])
    return path[::-1], score
