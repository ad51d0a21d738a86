import unittest
from datetime import date
from decimal import Decimal

import bank

DAY = date(2024, 3, 1)


class AccountTest(unittest.TestCase):
    def setUp(self):
        self.account = bank.Account("saver")

    def test_starts_empty(self):
        self.assertEqual(self.account.balance, 0)
        self.assertIsInstance(self.account.balance, Decimal)

    def test_deposit(self):
        self.account.deposit(Decimal("2.50"), DAY)
        self.assertEqual(self.account.entries, [bank.Entry(bank.Kind.DEPOSIT, Decimal("2.50"), DAY)])

    def test_withdraw(self):
        self.account.deposit(5, DAY)
        self.account.withdraw(2, DAY)
        self.assertEqual(self.account.balance, 3)

    def test_transfer(self):
        other = bank.Account("spender")
        self.account.deposit(5, DAY)
        bank.transfer(self.account, other, 4, DAY)
        self.assertEqual((self.account.balance, other.balance), (1, 4))
