"""Running a student's notebook by a master's script: cells in one process, tests in another."""
