"""Time the reference CRF against pytorch-crf: `python benchmarks/crf_speed.py`.

Both get the same padded batches and run on one thread, in turns. Each time is the least CPU time of several rounds.
"""

import runpy
import time
import timeit
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

import torch
import torchcrf
from rich.console import Console
from rich.table import Table

REFERENCE = Path(__file__).parents[1] / "solutions" / "hw4_crf" / "crf.py"
SHAPES = [(1, 20, 7), (32, 30, 7), (32, 128, 7), (64, 50, 17)]  # Sentences, tokens, labels.
ROUNDS, CALLS = 9, 5

Task = Callable[[], object]


def tasks(size: int, width: int, labels: int) -> dict[str, tuple[Task, Task]]:
    """Our call and theirs for each task, checked to give the same results."""
    ours, theirs = runpy.run_path(str(REFERENCE))["CRF"](labels), torchcrf.CRF(labels, batch_first=True)
    transitions, zeros = torch.randn(labels, labels), torch.zeros(labels)
    ours.load_state_dict({"transitions": transitions})
    theirs.load_state_dict({"transitions": transitions, "start_transitions": zeros, "end_transitions": zeros})

    emissions, tags = torch.randn(size, width, labels, requires_grad=True), torch.randint(labels, (size, width))
    lengths = torch.randint(width // 4, width + 1, (size, 1))
    lengths[0] = width
    mask = torch.arange(width) < lengths

    def our_loss() -> torch.Tensor:
        return ours(emissions, tags, mask)

    def their_loss() -> torch.Tensor:
        return -theirs(emissions, tags, mask, reduction="mean")

    our_paths = torch.no_grad()(lambda: ours.decode(emissions, mask))
    their_paths = torch.no_grad()(lambda: theirs.decode(emissions, mask))
    if not torch.isclose(our_loss(), their_loss()) or our_paths() != their_paths():
        raise SystemExit("The two layers disagree, so their times cannot be compared.")
    return {
        "loss with backward": (lambda: our_loss().backward(), lambda: their_loss().backward()),
        "decoding": (our_paths, their_paths),
    }


def milliseconds(pair: tuple[Task, Task]) -> list[float]:
    rounds = [[timeit.timeit(task, timer=time.process_time, number=CALLS) for task in pair] for _ in range(ROUNDS)]
    return [1000 * min(times) / CALLS for times in zip(*rounds)]


def main() -> None:
    torch.set_num_threads(1)
    torch.manual_seed(0)
    title = f"CPU ms a batch (torch {torch.__version__}, pytorch-crf {version('pytorch-crf')})"
    table = Table("task", "B x T x L", "reference", "pytorch-crf", "times as fast", title=title)
    for shape in SHAPES:
        for name, pair in tasks(*shape).items():
            ours, theirs = milliseconds(pair)
            table.add_row(name, " x ".join(map(str, shape)), f"{ours:.2f}", f"{theirs:.2f}", f"{theirs / ours:.2f}")
    Console().print(table)


if __name__ == "__main__":
    main()
