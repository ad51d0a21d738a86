import torch
from batches import make_batch
from torch.utils.data import DataLoader
from tqdm import trange


def train(model, examples, epochs, batch_size, lr, seed=0, after_epoch=None):
    generator = torch.Generator().manual_seed(seed)
    loader = DataLoader(examples, batch_size, shuffle=True, collate_fn=make_batch, generator=generator)
    optimiser = torch.optim.Adam([p for p in model.parameters() if p.requires_grad], lr=lr, foreach=True)
    totals = torch.zeros(epochs)
    for epoch in trange(epochs):
        model.train(True)
        for inputs, tags, mask in loader:
            optimiser.zero_grad(set_to_none=False)
            loss = model.forward(inputs, tags, mask)
            loss.backward()
            optimiser.step()
            totals[epoch] += loss.detach() * len(inputs)
        if callable(after_epoch):
            after_epoch()
    return (totals / len(examples)).tolist()
