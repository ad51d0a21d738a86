"""Progress bars, tables, plots and scores for the experiments."""

import statistics
import tomllib
import traceback
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from matplotlib.figure import Figure

T = TypeVar("T")

_PACKAGES = {"conllu", "icu4py", "matplotlib", "numpy", "pooch", "scipy", "seqeval", "torch", "tqdm", "transformers"}


def run(main: Callable[[], object]) -> None:
    """Run an experiment. An unwritten exercise, a missing module or an unusable path ends it with one line."""
    try:
        main()
    except NotImplementedError as error:
        *_, (frame, line) = traceback.walk_tb(error.__traceback__)
        if error.args:  # A stub has no message, so this comes from a library.
            raise
        name = frame.f_code.co_qualname.rpartition("<locals>.")[2]  # A method keeps the name of its class.
        place = f"{Path(frame.f_code.co_filename).name}, line {line}"
        raise SystemExit(f"The experiment needs your {name} ({place}), which is not written yet.") from None
    except ModuleNotFoundError as error:
        name = (error.name or "").partition(".")[0]
        if name in _PACKAGES:
            raise SystemExit(f"The experiment needs {name}. Install it with: python -m pip install {name}") from None
        raise SystemExit(
            f"{error}. If it is yours from an earlier assignment, copy {name}.py into this folder. "
            "Otherwise run: python -m pip install -r requirements-experiment.txt"
        ) from None
    except OSError as error:
        raise SystemExit(f"The experiment stopped: {error}") from None
    except KeyboardInterrupt:
        raise SystemExit(130) from None


def require_earlier_work() -> None:
    """Stop unless your modules from earlier assignments are in this folder."""
    # Look for the files themselves: an import could find a stand-in, or a library with the same name.
    here = Path(__file__).parent
    earlier = tomllib.loads((here / "assignment.toml").read_text("utf-8"))["earlier"]
    if absent := [f"{name}.py from {hw}" for name, hw in earlier.items() if not (here / f"{name}.py").exists()]:
        raise SystemExit(f"This needs your earlier work in this folder: copy {', '.join(absent)}.")


def progress(iterable: Iterable[T], description: str) -> Iterable[T]:
    """Iterate with a progress bar on standard error."""
    from tqdm import tqdm

    return tqdm(iterable, desc=description, leave=False)


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table. Floats get two decimals, or four in a column where none is above 1."""
    columns = []
    for index, column in enumerate(zip(header, *rows, strict=True)):
        decimals = 2 if any(isinstance(cell, float) and abs(cell) > 1 for cell in column) else 4
        cells = [f"{cell:.{decimals}f}" if isinstance(cell, float) else str(cell) for cell in column]
        width = max(map(len, cells))
        cells.insert(1, "-" * width)
        columns.append([cell.rjust(width) if index else cell.ljust(width) for cell in cells])
    print("", title, *("  ".join(line) for line in zip(*columns)), sep="\n")


def spread(values: Sequence[float], form: str = ".2f") -> str:
    """One figure from several seeds: their mean, and in brackets the lowest and the highest."""
    mean = format(statistics.fmean(values), form)
    return f"{mean} ({min(values):{form}} to {max(values):{form}})" if len(values) > 1 else mean


def over_seeds(seeds: int) -> str:
    """Say in a table's title what `spread` shows."""
    return f"mean (lowest to highest) of {seeds} seeds" if seeds > 1 else "one run"


def gains(measure: str, changes: Mapping[str, tuple[Sequence[float], Sequence[float]]]) -> None:
    """Print what each change gains, given `name: (scores before, scores after)` with one score for each seed.

    The two scores of a seed share their data, so their difference varies less than either of them does.
    """
    rows = []
    for name, (before, after) in changes.items():
        gaps = [new - old for old, new in zip(before, after, strict=True)]
        rows.append([name, spread(gaps, "+.2f"), _verdict(gaps)])
    table(f"Gains in {measure}, seed by seed", ["Change", "Points gained", "Verdict"], rows)


def _verdict(gaps: list[float]) -> str:
    if len(gaps) == 1:
        return "one run cannot tell"
    if min(gaps) > 0:
        return "better in every seed"
    if max(gaps) < 0:
        return "worse in every seed"
    return f"unclear: better in {sum(gap > 0 for gap in gaps)} of {len(gaps)}"


def learning_curve(path: str | Path, curves: Mapping[str, tuple[Any, Any]], xlabel: str, ylabel: str) -> None:
    """Save a plot with one line for each `name: (xs, ys)`."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6.4, 4), layout="constrained")
    axes = figure.subplots()
    for index, (name, (xs, ys)) in enumerate(curves.items()):
        axes.plot(xs, ys, label=name, marker="os^Dv"[index % 5], markersize=4)
    if all(float(x).is_integer() for xs, _ in curves.values() for x in xs):
        axes.locator_params(axis="x", integer=True)
    axes.set(xlabel=xlabel, ylabel=ylabel)
    axes.grid(alpha=0.3)
    axes.legend()
    _save(figure, path)


def heat_map(
    path: str | Path,
    matrix: Any,
    rows: Sequence[str],
    columns: Sequence[str],
    title: str,
    xlabel: str = "",
    ylabel: str = "",
    marked: Iterable[tuple[int, int]] = (),
) -> None:
    """Save a picture of a matrix with its values. Cells that are not finite are grey; `marked` ones get a frame."""
    import numpy as np
    from matplotlib.figure import Figure
    from matplotlib.patches import Rectangle

    values = np.array(matrix.tolist() if hasattr(matrix, "tolist") else matrix, dtype=float)
    finite = values[np.isfinite(values)]
    decimals = 0 if (finite == finite.round()).all() else 2 if (abs(finite) < 10).all() else 1
    figure = Figure(figsize=(min(3 + 0.55 * len(columns), 30), min(2 + 0.4 * len(rows), 30)), layout="constrained")
    axes = figure.subplots()
    axes.set_facecolor("lightgrey")
    image = axes.imshow(values, cmap="viridis", aspect="auto")
    # Words from a corpus may hold dollar signs, which must not be read as formulas.
    axes.set_xticks(range(len(columns)), columns, rotation=45, ha="right", rotation_mode="anchor", parse_math=False)
    axes.set_yticks(range(len(rows)), rows, parse_math=False)
    axes.set_title(title, parse_math=False, wrap=True)
    axes.set(xlabel=xlabel, ylabel=ylabel)
    middle = sum(image.get_clim()) / 2
    if max(values.shape) <= 50:
        for (row, column), value in np.ndenumerate(values):
            colour = "white" if np.isfinite(value) and value < middle else "black"
            axes.text(column, row, f"{value:.{decimals}f}", ha="center", va="center", color=colour, fontsize=8)
    for row, column in marked:
        axes.add_patch(Rectangle((column - 0.5, row - 0.5), 1, 1, fill=False, edgecolor="red", linewidth=2))
    figure.colorbar(image)
    _save(figure, path)


def _save(figure: "Figure", path: str | Path) -> None:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=130)


def entity_f1(gold: Sequence[Sequence[str]], pred: Sequence[Sequence[str]]) -> float:
    """Return the strict, pooled entity F1 of BIO sentences, from 0 to 1, as seqeval computes it."""
    from seqeval.metrics import f1_score
    from seqeval.scheme import IOB2

    if not gold and not pred:
        return 0.0
    return float(f1_score(_padded(gold), _padded(pred), mode="strict", scheme=IOB2, zero_division=0))


def invalid_sequences(pred: Sequence[Sequence[str]]) -> int:
    """Count the BIO sentences in which seqeval's strict rule leaves some entity label out of every entity."""
    from seqeval.scheme import IOB2, Entities

    covered = [sum(entity.end - entity.start for entity in found) for found in Entities(_padded(pred), IOB2).entities]
    return sum(count + labels.count("O") != len(labels) for count, labels in zip(covered, pred))


def _padded(sentences: Sequence[Sequence[str]]) -> list[list[str]]:
    """Put a letter on each side of a type, since seqeval strips hyphens from its ends."""
    return [[label if label == "O" else f"{label[:2]}x{label[2:]}x" for label in labels] for labels in sentences]
