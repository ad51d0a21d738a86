# module=crf.py exercise=viterbi bugs=1 kind=idea ta=0.2 bug=commits to the best next label at each token
def viterbi(emissions, transitions):
    label = int(emissions[0].argmax())  # BUG
    path = [label]
    score = emissions[0, label].item()
    for t in range(1, len(emissions)):
        options = transitions[label] + emissions[t]
        label = int(options.argmax())  # BUG
        score += options[label].item()
        path.append(label)
    return path, score
