"""Turns a student's text into functions, as Python would, but carrying on past what fails.

`parse` finds the top-level statements, `select` those that cannot be skipped, and `run` executes
them. `load` then reports on each exercise. All this runs beside the student's code, in the sandbox.
"""
