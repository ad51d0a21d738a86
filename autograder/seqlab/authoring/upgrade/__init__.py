"""`seqlab upgrade`: a three-way merge of a course with the installed version, applied whole or not at all.

`origin` finds what the course began from, `proposal` decides each file, `scores` weighs that and `apply` writes it.
"""
