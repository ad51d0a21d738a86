"""What an instructor does to a course: make it, add to it, prove it and upgrade it.

It may import `release`, `grading` and all below them.
"""
