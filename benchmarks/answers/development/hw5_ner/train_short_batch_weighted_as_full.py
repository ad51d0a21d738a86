# module=training.py exercise=train bugs=1 kind=slip ta=0.85 bug=The last, shorter batch is weighted by batch_size in the epoch's loss.
def train(model, examples, epochs, batch_size, lr, seed=0, after_epoch=None):
    optimizer = torch.optim.Adam(model.parameters(), lr=lr)
    gen = torch.Generator().manual_seed(seed)
    epoch_losses = []
    for _ in range(epochs):
        model.train()
        total = 0.0
        for idx in torch.randperm(len(examples), generator=gen).split(batch_size):
            x, y, m = make_batch([examples[k] for k in idx.tolist()])
            optimizer.zero_grad()
            loss = model(x, y, m)
            loss.backward()
            optimizer.step()
            total += loss.item() * batch_size  # BUG
        epoch_losses.append(total / len(examples))
        if after_epoch is not None:
            after_epoch()
    return epoch_losses
