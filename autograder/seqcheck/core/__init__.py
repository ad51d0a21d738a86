"""What every other part of the kit shares: the manifest, checks, limits and the handling of text.

It imports nothing else of the kit.
"""
