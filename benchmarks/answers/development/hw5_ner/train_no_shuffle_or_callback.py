# module=training.py exercise=train bugs=1 kind=partial ta=0.55 bug=a bare loop: no shuffling, no training mode and no after_epoch
def train(model, examples, epochs, batch_size, lr, seed=0, after_epoch=None):
    optim = torch.optim.Adam(model.parameters(), lr=lr)
    result = []
    for e in range(epochs):  # BUG
        epoch_loss = 0  # BUG
        for i in range(0, len(examples), batch_size):
            inputs, tags, mask = make_batch(examples[i : i + batch_size])
            loss = model(inputs, tags, mask)
            optim.zero_grad()
            loss.backward()
            optim.step()
            epoch_loss += loss.item() * inputs.shape[0]
        result.append(epoch_loss / len(examples))  # BUG
    return result  # BUG
