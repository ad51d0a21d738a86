"""The confined worker that runs student code, and the data-only channel to it."""
