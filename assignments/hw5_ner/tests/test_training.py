from samples import example, numbered
from toy import Recorder

from seqcheck import exercise, expect, inside


@exercise("train")
def test_steps(student):
    """Three steps of Adam on one sentence"""
    model = inside(student, Recorder)
    losses = student.train(model, [example([1.0], [2])], 3, 4, 0.25)
    expect(losses, [4.0, 2.25, 1.0178], "The error starts at 2, and Adam's first step takes it to 1.5.", atol=1e-3)
    expect(model.slope, 0.7315, "The slope after three steps.", atol=1e-3)


@exercise("train")
def test_batches(student):
    """Each epoch shows every example once, in a new order"""
    model = inside(student, Recorder)
    student.train(model, numbered(14), 2, 4, 0.01)
    batches = model.batches
    expect([len(batch) for batch in batches], [4, 4, 4, 2] * 2, "The batch sizes of two epochs of 14 examples.")
    first, second = ([n for batch in epoch for n in batch] for epoch in (batches[:4], batches[4:]))
    expect([sorted(first), sorted(second)], [list(range(1, 15))] * 2, "The examples that each epoch showed.")
    expect(first != second, True, "The two epochs should come in different orders.")


@exercise("train")
def test_mean(student):
    """Every sentence counts equally in an epoch's loss"""
    examples = [example([1.0], [tag]) for tag in (1, 2, 5)]
    losses = student.train(inside(student, Recorder), examples, 1, 2, 1e-9)
    expect(losses, [10.0], "The sentences have the losses 1, 4 and 25, and the model hardly moves.", atol=1e-3)
