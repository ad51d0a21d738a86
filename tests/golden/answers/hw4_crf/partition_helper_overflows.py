# module=crf.py exercise=log_partition bugs=1 kind=edge bug=its own log-sum-exp overflows on large scores
def add_logs(values):
    return values.exp().sum(0).log()  # BUG


def log_partition(emissions, transitions):
    running = emissions[0]
    for row in emissions[1:]:
        running = add_logs(running[:, None] + transitions) + row
    return add_logs(running)
