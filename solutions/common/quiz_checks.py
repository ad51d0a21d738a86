"""One way to read the answers of every quiz."""

import re
from contextlib import suppress

from seqcheck import expect, fail, plain


def as_meant(answer):
    """A number or a small letter. " (B)" and "b." are "b", "1,200" is 1200, and "0,25" is 0.25."""
    text = "".join(str(answer).split()).lower().lstrip("(").rstrip(").")
    if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?", text):
        text = text.replace(",", "")
    with suppress(ValueError):
        return float(text.replace(",", "."))
    return text


def expect_answer(student, question, right, atol=1e-6):
    answers = plain(student.concepts())
    if not isinstance(answers, dict):
        fail("The answers are not a dict.")
    expect(as_meant(answers.get(question)), as_meant(right), rtol=0, atol=atol)
