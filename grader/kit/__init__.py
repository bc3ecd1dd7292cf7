"""The student's loop: check the work, in a terminal, a notebook or pytest, and pack it."""
