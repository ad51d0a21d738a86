import unittest
from datetime import date
from decimal import Decimal

from bank import *

DAY = date(2025, 1, 31)


class HiddenAccountTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.blank = Account("nobody")

    def setUp(self):
        self.rich, self.poor = Account("rich"), Account("poor")
        self.rich.deposit(Decimal("100.10"), DAY)

    def test_balance_of_entries_made_by_hand(self):
        self.poor.entries = [Entry(Kind.DEPOSIT, Decimal(7), DAY), Entry(Kind.WITHDRAWAL, Decimal(3), DAY)]
        self.assertEqual(self.poor.balance, Decimal(4))
        self.assertEqual(len(self.blank), 0)

    def test_deposit_refuses_nothing_and_less(self):
        for amount in (0, -1):
            with self.subTest(amount=amount), self.assertRaisesRegex(ValueError, "positive"):
                self.poor.deposit(amount, DAY)

    def test_deposit_keeps_the_day(self):
        entry = self.rich.entries[0]
        self.assertIsInstance(entry, Entry)
        self.assertIs(entry.kind, Kind.DEPOSIT)
        self.assertEqual(entry.day.year, 2025)

    def test_overdraft(self):
        with self.assertRaises(InsufficientFunds) as caught:
            self.rich.withdraw(101, DAY)
        self.assertIn("100.10", str(caught.exception))

    def test_withdraw_everything(self):
        self.rich.withdraw(Decimal("100.10"), DAY)
        self.assertFalse(self.rich.balance)

    def test_failed_transfer_changes_nothing(self):
        self.assertRaises(InsufficientFunds, transfer, self.poor, self.rich, 1, DAY)
        self.assertEqual((len(self.poor), len(self.rich)), (0, 1))
