"""Getting work ready to hand in: `--pack` and `--export`.

It may import `source` and `core`.
"""
