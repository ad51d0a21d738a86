# module=training.py exercise=train bugs=1 kind=partial ta=0.55 bug=A bare loop that trains, with the shuffling and the after_epoch call not yet written.
def train(model, examples, epochs, batch_size, lr, seed=0, after_epoch=None):
    # first version, still to extend
    adam = torch.optim.Adam(model.parameters(), lr)
    losses = []
    for e in range(epochs):
        model.train()
        order = examples  # BUG
        s = 0
        for start in range(0, len(order), batch_size):
            inputs, tags, mask = make_batch(order[start : start + batch_size])
            loss = model(inputs, tags, mask)
            adam.zero_grad()
            loss.backward()
            adam.step()
            s += float(loss.detach()) * inputs.shape[0]
        losses.append(s / len(examples))  # BUG
    return losses  # BUG
