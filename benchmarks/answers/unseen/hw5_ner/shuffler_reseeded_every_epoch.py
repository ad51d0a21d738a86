# module=training.py exercise=train bugs=1 kind=slip ta=0.8 bug=Makes a new generator from the same seed in each epoch, so every epoch has the same order.
def train(model, examples, epochs, batch_size, lr, seed=0, after_epoch=None):
    opt = torch.optim.Adam(model.parameters(), lr=lr)
    history = []
    for _ in range(epochs):
        model.train()
        gen = torch.Generator().manual_seed(seed)  # BUG
        running = 0.0
        for idx in torch.randperm(len(examples), generator=gen).split(batch_size):
            loss = model(*make_batch([examples[i] for i in idx.tolist()]))
            opt.zero_grad()
            loss.backward()
            opt.step()
            running += loss.item() * len(idx)
        history.append(running / len(examples))
        if after_epoch is not None:
            after_epoch()
    return history
