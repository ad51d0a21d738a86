"""`seqlab upgrade`: a three-way merge of a course with the installed version, applied whole or not at all.

`origin` finds what the course began from, `plan` decides each file, `scores` weighs the plan and `apply` writes it.
"""
