# module=connections.py exercise=partition_gradient bugs=1 kind=partial ta=0.4 bug=Gives the marginals for the emissions, but the transitions' gradient is a placeholder of zeros.
from crf import marginals


def partition_gradient(emissions, transitions):
    d_emissions = marginals(emissions.detach(), transitions.detach())
    d_transitions = torch.zeros_like(transitions)  # BUG
    return d_emissions, d_transitions
