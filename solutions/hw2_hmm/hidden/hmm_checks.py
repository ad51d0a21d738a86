"""Checks that several suites share, and their notes in the subject's own terms."""

import math
from collections.abc import Sequence
from typing import Any

from hmm_model import HMM, Sentence
from hmm_notes import aligned
from hmm_oracle import counts, factors, log_estimates

from seqcheck import expect, fail, plain

FIELDS = ("tags", "words", "log_start", "log_trans", "log_stop", "log_emit")


def corpus_text(sentences: list[Sentence]) -> str:
    return "\n".join("  " + " ".join(f"{word}/{tag}" for word, tag in sentence) for sentence in sentences)


def product_text(hmm: HMM, words: list[str], tags: list[str]) -> str:
    return aligned(*[(f"  {name}", f"{math.exp(score):.4g}") for name, score in factors(hmm, words, tags)])


def pair(result: Any, promise: str) -> list[Any]:
    result = plain(result)
    if not isinstance(result, list) or len(result) != 2:
        fail(f"The result should be a pair: {promise}.", actual=result)
    return result


def flushed(value: Any) -> Any:
    """Logs far below any that the tests' counts can give become -inf."""
    if isinstance(value, list):
        return [flushed(item) for item in value]
    return -math.inf if isinstance(value, float) and value < -16 else value


def check_estimates(
    hmm: Any,
    sentences: list[Sentence],
    alpha: float,
    fields: Sequence[str] = FIELDS,
    extra: Sentence | None = None,
    exact_zeros: bool = True,
) -> None:
    """Compare some fields of a fitted model with the counts.

    Without `exact_zeros`, a tiny probability passes for 0, so that this one slip does not cost every test.
    """
    truth = counts(sentences, extra or [])
    intro = f"Training data, with alpha = {alpha}:\n{corpus_text(sentences)}\n"

    def compare(name: str, actual: Any, row: dict[str, int], part: int | slice = slice(None)) -> None:
        def note() -> str:
            table = aligned(["outcome", *row], ["count", *row.values()])
            return f"{intro}{name} is wrong. It should come from these counts:\n{table}"

        expected = log_estimates(row, alpha)[part]
        expect(actual if exact_zeros else flushed(actual), expected, note, rtol=2e-6, atol=2e-6)

    for field in fields:
        if not hasattr(hmm, field):
            fail(f"The result should be an HMM, but it has no `{field}`.", actual=hmm)
        value = plain(getattr(hmm, field))
        if field in ("tags", "words"):
            expect(value, truth[field], f"{intro}`{field}` is wrong.")
        elif field == "log_start":
            compare("`log_start`", value, truth["start"])
        elif not isinstance(value, list) or len(value) != len(truth["tags"]):
            fail(f"{intro}`{field}` should have one entry for each of the tags {truth['tags']}.", actual=value)
        else:
            source, part = {
                "log_trans": ("next", slice(-1)),
                "log_stop": ("next", -1),
                "log_emit": ("emit", slice(None)),
            }[field]
            for k, (tag, row) in enumerate(zip(truth["tags"], truth[source])):
                compare(f"`{field}[{k}]`, for the tag {tag},", value[k], row, part)
