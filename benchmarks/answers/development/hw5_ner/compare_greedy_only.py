# module=analysis.py exercise=compare_decoders bugs=1 kind=partial ta=0.35 bug=only the greedy decoder is scored
def compare_decoders(tagger, examples, batch_size=64):
    tagger.eval()
    gold, pred = [], []
    for example in examples:
        inputs, tags, mask = make_batch([example])
        best = greedy_decode(tagger.encoder(inputs), mask)[0]
        gold.append([tagger.labels[i] for i in tags[0].tolist()])
        pred.append([tagger.labels[i] for i in best])
    _, _, f1 = span_f1(gold, pred)
    greedy = {"accuracy": token_accuracy(gold, pred), "f1": f1, "invalid": sum(not is_valid_sequence(p) for p in pred)}
    return {"greedy": greedy, "viterbi": {}, "constrained": {}}  # BUG
