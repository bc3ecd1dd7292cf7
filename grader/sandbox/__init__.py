"""The grader's side of the process boundary: start, feed, watch and end children."""
