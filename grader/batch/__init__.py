"""Grading a class into a results folder, on this machine or on a cluster."""
