# module=connections.py exercise=partition_gradient bugs=2 kind=slip ta=0.65 bug=fails inside no_grad, and gives None for the transitions of a one-token sentence
def partition_gradient(emissions, transitions):
    E = emissions.detach().clone().requires_grad_(True)
    A = transitions.detach().clone().requires_grad_(True)
    log_partition(E, A).backward()  # BUG
    return E.grad, A.grad  # BUG
