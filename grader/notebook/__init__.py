"""Running a learner's notebook by a master's script: cells in one process, tests in another."""
