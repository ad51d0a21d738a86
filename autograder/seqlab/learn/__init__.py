"""Self-study: the course's handouts in one folder, checked with the hidden tests too, on the learner's own machine."""
