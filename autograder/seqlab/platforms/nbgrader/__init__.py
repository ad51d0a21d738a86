"""nbgrader: the source notebook, and the steps that send `nbgrader autograde` through seqlab's grader."""
