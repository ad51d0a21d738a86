import numpy as np
import torch
from batches import make_batch


def train(model, examples, epochs, batch_size, lr, seed=0, after_epoch=None):
    np.random.seed(seed)
    optimiser = torch.optim.Adam(model.parameters(), lr)
    history = []
    for epoch in range(epochs):
        waiting = list(np.random.permutation(len(examples)))
        losses, sizes = [], []
        while waiting:
            batch = []
            while waiting and len(batch) < batch_size:
                batch.append(examples[waiting.pop()])
            model.train()
            inputs, tags, mask = make_batch(batch)
            loss = model(inputs, tags, mask)
            loss.backward()
            optimiser.step()
            model.zero_grad()
            losses.append(loss.item())
            sizes.append(len(batch))
        history.append(np.average(losses, weights=sizes))
        print(f"epoch {epoch + 1}: {history[-1]:.3f}")
        if after_epoch:
            after_epoch()
    model.eval()
    return history
