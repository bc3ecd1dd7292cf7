"""Releasing an assignment: a kit for the students, or an autograder for Gradescope."""
