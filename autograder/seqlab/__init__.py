"""The instructor's tool. Its interface is the `seqlab` command and the files it writes; these modules are internal."""

__version__ = "3.0.0"
