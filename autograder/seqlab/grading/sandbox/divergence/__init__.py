"""Finding where a student's values part from those of the right solutions, for code that no small edit mends.

`values` records what each expression gives on the public cases, and `agreement` finds those that a right solution has
too. `flow` says what each depends on, and `blame` weighs the statements between the right values and the wrong result.
"""
