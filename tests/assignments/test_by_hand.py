"""Each problem of the check is read as a student would read it, and answered by the reference solution."""

import ast
import itertools
import re
import sys
from fractions import Fraction

import numpy as np
import pytest
import torch

from seqcheck.runner.session import LocalStudent
from seqcheck.source.loader import Loader
from seqcheck.source.program import Program, Source
from seqlab.core.files import read_tree, write_tree
from seqlab.course.folder import CORE, Course
from seqlab.integrity.check import read_by_hand

SEEDS = 150
NAMES = Course.bundled().all_names


def rows(problem, index=0):
    return [list(cells) for cells in problem.tables[index].rows.values()]


def spans_in(text):
    return [(kind, int(start), int(end)) for kind, start, end in re.findall(r"\((\w+), (\d+), (\d+)\)", text)]


def spans(found):
    return ", ".join(f"({kind}, {start}, {end})" for kind, start, end in found)


def numbers(*values):
    return ", ".join(str(Fraction(float(value)).limit_denominator(1000)) for value in values)


def spans_and_f1(s, p):
    gold, pred = rows(p)
    return spans(s.bio_decode(pred)), numbers(*s.span_f1([gold], [pred]))


def there_and_back(s, p):
    return spans(s.bio_decode(rows(p)[0])), " ".join(s.bio_encode(spans_in(list(p.answers)[1]), 7))


def scores_by_token(s, p):
    gold, pred = rows(p)
    return numbers(s.token_accuracy([gold], [pred])), numbers(*s.token_f1([gold], [pred])[:2])


def fitted(s, p):
    sentences = [[tuple(token.split("/")) for token in row] for row in rows(p)]
    return s.fit_hmm(sentences, float(re.search(r"= (\d)", p.text)[1])), *p.answers


def counts(s, p):
    hmm, move, emit = fitted(s, p)
    following, tag = map(hmm.tags.index, re.search(r"(\w) \| (\w)", move).groups())
    word, owner = re.search(r"(\w+) \| (\w)", emit).groups()
    logs = hmm.log_trans[tag, following], hmm.log_emit[hmm.tags.index(owner), hmm.words.index(word)]
    return tuple(numbers(np.exp(log)) for log in logs)


def starts_and_stops(s, p):
    hmm, start, stop = fitted(s, p)
    logs = hmm.log_start[hmm.tags.index(start[-2])], hmm.log_stop[hmm.tags.index(stop[-2])]
    return tuple(numbers(np.exp(log)) for log in logs)


def hw2_hmm_best_path(s, p):
    (start, *moves), words = rows(p), list(p.tables[1].columns)
    moves, emit = np.array(moves, float), np.array([[*row, -9] for row in rows(p, 1)], float)
    hmm = s.HMM(["N", "V"], [*words, "<unk>"], np.array(start[:2], float), moves[:, :2], moves[:, 2], emit)
    tags, score = s.viterbi(hmm, words)
    assert [s.log_joint(hmm, words, list(path)) for path in itertools.product("NV", repeat=2)].count(score) == 1
    return numbers(*s.value_recursion(hmm, words, np.max)[0][1]), f"{' '.join(tags)}, {score:g}"


def parameter_count(s, p):
    types, hidden, batch, tokens = rows(p)[0]
    head = s.EmissionHead(hidden, 2 * types + 1)
    shape = head(torch.zeros(batch, tokens, hidden)).shape
    return str(sum(weights.numel() for weights in head.parameters())), str(tuple(shape))


def emission_scores(s, p):
    head, table = s.EmissionHead(2, 3), torch.tensor(rows(p)).float()
    head.load_state_dict({"linear.weight": table[:, :2], "linear.bias": table[:, 2]})
    first, second = head(torch.tensor([rows(p, 1)]).float())[0].tolist()
    assert second.count(max(second)) == 1
    return numbers(*first), f"{list(p.tables[0].rows)[second.index(max(second))]}, {max(second):g}"


def window(s, p):
    words = re.search('"(.*)"', p.text)[1].split()
    found = s.window_features(words, dict(zip(p.tables[0].columns, rows(p)[0])))
    return tuple(numbers(*found[words.index(question.split('"')[1])]) for question in p.answers)


def crf_tables(p):
    return torch.tensor(rows(p)).float().T, torch.tensor(rows(p, 1)).float()


def hw4_crf_best_path(s, p):
    tables = crf_tables(p)
    path, score = s.viterbi(*tables)
    every = [s.crf_score(*tables, torch.tensor(other)).item() for other in itertools.product((0, 1), repeat=3)]
    assert every.count(score) == 1 and path != tables[0].argmax(1).tolist()
    return numbers(*s.viterbi_trellis(*tables)[2]), numbers(*path)


def path_scores(s, p):
    paths = [torch.tensor(list(map(int, re.findall(r"\d", question)))) for question in p.answers]
    return tuple(numbers(s.crf_score(*crf_tables(p), path)) for path in paths)


def partition(s, p):
    tables = [table.double().log() for table in crf_tables(p)]
    total = s.log_partition(*tables).exp()
    return numbers(*s.marginals(*tables)[1] * total), f"log {numbers(total)}"


def voting(s, p):
    proposals = [spans_in(text) for (text,) in rows(p)]
    return spans(s.vote(proposals)), spans(s.vote(proposals, 2))


def spending(s, p):
    (uncertainty, lengths), (budget, labelled) = rows(p), map(int, re.findall(r"\d+", p.text))
    chosen = s.choose_sentences(uncertainty, lengths, [labelled], budget)
    assert len(set(uncertainty)) == len(uncertainty)
    return numbers(*chosen), numbers(budget - sum(lengths[index] for index in chosen))


def padding(s, p):
    hidden = int(re.search(r"\d+", p.text)[0])
    inputs, _, mask = s.make_batch([(torch.ones(length, hidden), torch.ones(length).long()) for length in rows(p)[0]])
    return str(tuple(inputs.shape)), numbers((~mask).sum())


@pytest.fixture(params=NAMES)
def loaded(request, course, monkeypatch):
    """An assignment and its reference, which is importable for the length of one test."""
    assignment, before = course.assignment(request.param), dict(sys.modules)
    modules = {name: Source(f"{name}.py", text) for name, text in assignment.reference.items()}
    loader = Loader(Program(modules, assignment.given), assignment.manifest)
    monkeypatch.setattr(sys, "meta_path", list(sys.meta_path))
    loader.install()
    yield assignment, LocalStudent(loader, remember=False)
    for name in loader.sources:
        sys.modules.pop(name, None)
        sys.modules.update({name: before[name]} if name in before else {})


def test_every_key_is_what_the_reference_gives(loaded):
    assignment, reference = loaded
    for declared in read_by_hand(assignment).problems:
        solve = globals().get(declared.name) or globals()[f"{assignment.name}_{declared.name}"]
        drawn = [declared.draw(str(seed)) for seed in range(SEEDS)]
        for problem in drawn:
            assert tuple(problem.answers.values()) == solve(reference, problem), problem
        sizes = {tuple((len(table.rows), len(table.columns)) for table in problem.tables) for problem in drawn}
        assert len(sizes) == 1, f"{declared.name} is not the same size for everyone"
        assert len(set(map(repr, drawn))) > 0.95 * SEEDS, f"{declared.name} repeats its numbers"
        assert len({tuple(problem.answers.values()) for problem in drawn}) > 10, f"{declared.name} can be guessed"


def test_the_reference_takes_every_call(loaded):
    assignment, reference = loaded
    for declared, seed in itertools.product(read_by_hand(assignment).calls, range(20)):
        *setup, last = declared.draw(str(seed)).split("\n")
        (name,) = declared.exercises
        namespace = {"np": np, "torch": torch, name: getattr(reference, name)}
        exec("\n".join(setup), namespace)
        assert ast.parse(last).body[0].value.func.id == name and eval(last, namespace) is not None


def test_the_whole_course_and_the_short_one_have_two_problems_for_each_assignment(course, tmp_path):
    for folder in ("assignments", "solutions"):
        files = read_tree(course.root / folder)
        write_tree(tmp_path / folder, {name: data for name, data in files.items() if name.endswith((".py", ".toml"))})
    (tmp_path / "seqlab.toml").write_text("format = 1\n" + (course.root / CORE).read_text())
    short = Course(tmp_path)
    for own in (course, short):
        assert all(len(read_by_hand(own.assignment(name)).problems) >= 2 for name in own.names)
    kept = read_by_hand(short.assignment("hw2_hmm"))
    assert [item.name for item in [*kept.problems, *kept.calls]] == [
        "counts",
        "best_path",
        "starts_and_stops",
        "tagging",
        "fitting",
    ]
