import os
import random

from . import limits


def copy_grid(grid):
    ### BEGIN SOLUTION
    return [list(row) for row in grid]
    ### END SOLUTION


def total(function, count):
    ### BEGIN SOLUTION
    return sum(function(number) for number in range(count))
    ### END SOLUTION


def roll(generator=random):
    ### BEGIN SOLUTION
    return generator.randint(1, limits.SIDES)
    ### END SOLUTION


def parity(number):
    ### BEGIN SOLUTION
    return limits.Parity(number % 2)
    ### END SOLUTION


def number_lines(source, target):
    ### BEGIN SOLUTION
    if not os.path.exists(source):
        raise SystemExit(2)
    with open(source) as lines, open(target, "w") as out:
        for number, line in enumerate(lines, 1):
            out.write(f"{number} {line}")
    print("done")
    ### END SOLUTION
