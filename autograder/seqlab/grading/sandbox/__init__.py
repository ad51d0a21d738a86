"""The confined worker that runs student code, and the data-only channel to it.

Of the tool it may import only `core`, so that nothing secret comes near a worker.
"""
