# module=crf.py exercise=viterbi bugs=1 kind=idea ta=0.2 bug=Commits to the best label at each token given the previous choice, with no trellis.
def viterbi(emissions, transitions):
    label = int(torch.argmax(emissions[0]))  # BUG
    path = [label]
    score = emissions[0, label].item()
    for t in range(1, len(emissions)):
        # best way to go on from where we are
        options = transitions[label] + emissions[t]
        label = int(torch.argmax(options))  # BUG
        score += options[label].item()
        path.append(label)
    return path, score
