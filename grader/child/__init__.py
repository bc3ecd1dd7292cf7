"""What runs beside a learner's code. It imports nothing of ours but `grader.protocol`."""
