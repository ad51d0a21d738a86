"""The workers' parent. It imports libraries and public code, and never sees a submission, a test or the seed."""

import gc
import importlib
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from seqcheck.core.manifest import import_names, manifest_of
from seqcheck.source.program import Source
from seqcheck.source.statements import split_statements
from seqlab.grading.sandbox.audit import report_attempts
from seqlab.grading.sandbox.confine import Confinement
from seqlab.grading.sandbox.forkserver import serve
from seqlab.grading.sandbox.libraries import PermittedImports, package_paths, reach_through_descriptors
from seqlab.grading.sandbox.worker import Worker

# What most submissions import.
_USUAL = "collections copy dataclasses functools heapq itertools math operator random re string typing unicodedata"


def preload(names: list[str]) -> None:
    sys.dont_write_bytecode = False  # Some installers compile nothing, and torch would be compiled at every start.
    for name in names:
        importlib.import_module(name)
    if "numpy" in sys.modules:
        importlib.import_module("numpy.random")
    sys.dont_write_bytecode = True


def main() -> None:
    gc.disable()  # Until `serve`. Imports make little garbage, and looking for it slows them.
    config = json.load(sys.stdin)
    manifest = manifest_of(config["manifest"])
    packages = package_paths(manifest.libraries)
    if config["isolation"] == "uid":
        reach_through_descriptors()
    preload([*_USUAL.split(), *import_names(manifest.requires), *manifest.preload])
    if torch := sys.modules.get("torch"):
        vars(torch).update(set_num_threads=lambda count: None, set_num_interop_threads=lambda count: None)
    secrets = [Path(path) for path in config["secrets"]]
    confinement = Confinement(config["isolation"], packages, secrets, config["memory_mb"])
    given = {name: Source(*source) for name, source in config["given"].items()}
    statements = {source.filename: split_statements(source.text, source.filename) for source in given.values()}
    imports = PermittedImports(packages)
    scratch = Path(config["scratch"])
    data = {name: Path(path).read_bytes() for name, path in config["data"].items()}

    def work(link: socket.socket) -> None:
        confinement.enter(scratch / str(os.getpid()), data)
        tempfile.tempdir = os.environ["TMPDIR"]
        imports.install()
        worker = Worker(link, manifest, given, statements)
        report_attempts(secrets, lambda kind: worker.send("flag", kind))
        worker.serve()

    def tidy(pid: int) -> None:
        try:
            (scratch / str(pid)).rmdir()
        except OSError:
            subprocess.run(["rm", "-rf", scratch / str(pid)])  # Unlike shutil, at any depth.

    try:
        serve(config["control"], work, tidy)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    os._exit(0)  # Taking torch down in order is slow, and there is nothing to save.


if __name__ == "__main__":
    main()
