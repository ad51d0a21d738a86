"""Lab 4: classes and exceptions."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from enum import Enum


class InsufficientFunds(Exception):
    """A withdrawal is larger than the balance."""


class Kind(Enum):
    DEPOSIT = 1
    WITHDRAWAL = 2


@dataclass
class Entry:
    kind: Kind
    amount: Decimal
    day: date


class Account:
    def __init__(self, owner):
        self.owner = owner
        self.entries = []

    @property
    def balance(self):
        """The deposits less the withdrawals, as a Decimal."""
        ### BEGIN SOLUTION
        total = Decimal(0)
        for entry in self.entries:
            total += entry.amount if entry.kind is Kind.DEPOSIT else -entry.amount
        return total
        ### END SOLUTION

    def deposit(self, amount, day):
        """Record a deposit. Raise ValueError unless the amount is positive."""
        ### BEGIN SOLUTION
        if amount <= 0:
            raise ValueError("the amount must be positive")
        self.entries.append(Entry(Kind.DEPOSIT, Decimal(amount), day))
        ### END SOLUTION

    def withdraw(self, amount, day):
        """Record a withdrawal. Raise InsufficientFunds if the balance is too low."""
        ### BEGIN SOLUTION
        if amount > self.balance:
            raise InsufficientFunds(f"{self.owner} has only {self.balance}")
        self.entries.append(Entry(Kind.WITHDRAWAL, Decimal(amount), day))
        ### END SOLUTION

    def __len__(self):
        return len(self.entries)


def transfer(source, target, amount, day):
    """Move money between two accounts. If it cannot be withdrawn, change neither."""
    ### BEGIN SOLUTION
    source.withdraw(amount, day)
    target.deposit(amount, day)
    ### END SOLUTION
