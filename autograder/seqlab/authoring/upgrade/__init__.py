"""`seqlab upgrade`: a three-way merge of a course with the installed version, applied whole or not at all.

`proposal` decides each file, with `merging` for those that both sides changed and `conversion` for tests that were
written for version 1.0. `report` tells the instructor, and `apply` writes.
"""
