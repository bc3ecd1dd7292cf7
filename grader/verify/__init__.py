"""Proving a course: right answers earn everything, and wrong ones are caught and named."""
