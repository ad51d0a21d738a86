"""Write a handout with the reference solutions filled in, to run its experiment: python benchmarks/solved.py HW DIR"""

import sys
from pathlib import Path

from seqlab.core.files import write_tree
from seqlab.course.folder import Course
from seqlab.release.handout import handout_files

if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    assignment = Course.bundled().assignment(sys.argv[1])
    solved = {f"{module}.py": text.encode() for module, text in assignment.reference.items()}
    write_tree(Path(sys.argv[2]), handout_files(assignment, hints="") | solved)
