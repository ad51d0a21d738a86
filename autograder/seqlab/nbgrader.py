"""The name by which a course's `nbgrader_config.py` finds seqlab."""

import os
import shutil
import sysconfig
from typing import Any


def connect(config: Any) -> None:
    """Called by `nbgrader_config.py`. Assignments that seqlab did not release keep nbgrader's own behaviour.

    nbgrader has no setting for its converters, and they give up on a renamed or corrupt notebook before any
    preprocessor runs. So subclasses take their place, in the commands and in the API that formgrader uses.
    """
    from nbgrader.apps import api, autogradeapp, generateassignmentapp, generatefeedbackapp

    from seqlab.platforms.nbgrader import steps

    api.GenerateAssignment = generateassignmentapp.GenerateAssignment = steps.SeqlabGenerateAssignment
    api.Autograde = autogradeapp.Autograde = steps.SeqlabAutograde
    api.GenerateFeedback = generatefeedbackapp.GenerateFeedback = steps.SeqlabGenerateFeedback
    config.ExportApp.setdefault("plugin_class", steps.SeqlabExport)
    if not shutil.which("alembic"):  # nbgrader runs it to make the gradebook, also where no environment is activated.
        os.environ["PATH"] = os.pathsep.join([*os.get_exec_path(), sysconfig.get_path("scripts")])
