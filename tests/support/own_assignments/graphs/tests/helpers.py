def chain(length):
    return {n: {m for m in (n - 1, n + 1) if 0 <= m < length} for n in range(length)}
