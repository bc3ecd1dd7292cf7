"""A results folder, and the final marks, exports and report that come from it."""
