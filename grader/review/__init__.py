"""`grader review`: the class report with editing, served to this machine alone."""
