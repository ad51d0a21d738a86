"""Canvas, Moodle, Blackboard and Brightspace, each as an adapter of `System`. To add one, list it here.

It may import `core`.
"""

from seqlab.core.sheets import Sheet
from seqlab.lms.blackboard import Blackboard
from seqlab.lms.brightspace import Brightspace
from seqlab.lms.canvas import Canvas
from seqlab.lms.moodle import Moodle
from seqlab.lms.system import System

SYSTEMS = (Moodle(), Blackboard(), Brightspace(), Canvas())  # Canvas's names are the easiest to have by chance.


def system_of(sheet: Sheet) -> System:
    """The system that wrote a table. One that none of them did is read as a plain table."""
    return next((system for system in SYSTEMS if system.wrote(sheet)), System())
