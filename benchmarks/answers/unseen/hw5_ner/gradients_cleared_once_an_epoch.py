# module=training.py exercise=train bugs=1 kind=slip ta=0.7 bug=Clears the gradients once per epoch, so they pile up over its batches.
def train(model, examples, epochs, batch_size, lr, seed=0, after_epoch=None):
    optimizer = torch.optim.Adam(model.parameters(), lr)
    shuffler = random.Random(seed)
    data = list(examples)
    epoch_losses = []
    for epoch in range(epochs):
        shuffler.shuffle(data)
        model.train()
        optimizer.zero_grad()  # BUG
        total_loss = 0
        for start in range(0, len(data), batch_size):
            chunk = data[start : start + batch_size]
            inputs, tags, mask = make_batch(chunk)
            loss = model(inputs, tags, mask)
            loss.backward()
            optimizer.step()
            total_loss += loss.item() * len(chunk)
        epoch_losses.append(total_loss / len(data))
        if after_epoch:
            after_epoch()
    return epoch_losses
