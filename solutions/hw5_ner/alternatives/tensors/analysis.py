import bio
import metrics
import numpy as np
import torch
from batches import make_batch
from crf import bio_constraints


@torch.inference_mode()
def compare_decoders(tagger, examples, batch_size=64):
    was_training = tagger.training
    tagger.eval()
    examples = sorted(examples, key=lambda example: len(example[1]))
    names, right, gold, greedy, free, valid = np.array(tagger.labels), {}, [], [], [], []
    for indices in torch.arange(len(examples)).split(batch_size):
        inputs, tags, mask = make_batch([examples[index] for index in indices])
        emissions, lengths = tagger.encoder(inputs), mask.sum(1).tolist()
        gold += tags[mask].split(lengths)
        greedy += emissions.argmax(-1)[mask].split(lengths)
        free += tagger.crf.decode(emissions, mask)
        valid += tagger.decode(inputs, mask)
    tagger.train(was_training)
    truth = [names[tags.numpy()].tolist() for tags in gold]
    for decoder, paths in (("greedy", greedy), ("viterbi", free), ("constrained", valid)):
        pred = [names[[int(tag) for tag in path]].tolist() for path in paths]
        right[decoder] = {
            "accuracy": np.float32(np.mean(np.concatenate(truth) == np.concatenate(pred))),
            "f1": metrics.span_f1(truth, pred)[-1],
            "invalid": len(pred) - np.sum([bio.is_valid_sequence(labels) for labels in pred]),
        }
    return right


def forbidden_transitions(transitions, labels):
    pairs = bio_constraints(labels)[1].isinf().nonzero()
    scores, order = transitions.detach()[pairs[:, 0], pairs[:, 1]].sort(descending=True)
    return [(labels[i], labels[j], score) for (i, j), score in zip(pairs[order].tolist(), scores.numpy())]
