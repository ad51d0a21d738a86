"""Write a handout with the reference solutions filled in, to run its experiment: python benchmarks/solved.py HW DIR"""

import sys
from pathlib import Path

from seqlab.course import Course
from seqlab.files import write_tree
from seqlab.handout import handout_files

if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    assignment = Course.bundled().assignment(sys.argv[1])
    solved = {f"{module}.py": text.encode() for module, text in assignment.reference.items()}
    write_tree(Path(sys.argv[2]), handout_files(assignment, signatures=[]) | solved)
