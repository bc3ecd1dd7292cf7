"""Reading an instructor's nbgrader or Otter notebook, which this manual calls a master."""
