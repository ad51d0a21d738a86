# module=training.py exercise=train bugs=1 kind=edge ta=0.85 bug=the epoch's loss is the mean over batches, which is off when the last batch is short
def batches_of(items, size):
    for start in range(0, len(items), size):
        yield make_batch(items[start : start + size])

def train(model, examples, epochs, batch_size, lr, seed=0, after_epoch=None):
    rng = random.Random(seed)
    adam = torch.optim.Adam(model.parameters(), lr=lr)
    curve = []
    for _ in range(epochs):
        model.train()
        pool = examples[:]
        rng.shuffle(pool)
        seen = []
        for inputs, tags, mask in batches_of(pool, batch_size):
            adam.zero_grad()
            loss = model(inputs, tags, mask)
            loss.backward()
            adam.step()
            seen.append(loss.item())  # BUG
        curve.append(sum(seen) / len(seen))
        if after_epoch is not None:
            after_epoch()
    return curve
