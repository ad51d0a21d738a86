import enum

SIDES = 6


class Parity(enum.Enum):
    EVEN = 0
    ODD = 1
