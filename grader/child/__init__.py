"""What runs beside a student's code. It imports nothing of ours but `grader.protocol`."""
