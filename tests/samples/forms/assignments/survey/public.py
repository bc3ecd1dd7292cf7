from grader import Assignment, Exercise, Question

assignment = Assignment(data=["heights.csv"], given=["sample"], student_id="STUDENT_ID")
mean = Exercise("mean", points=2, rtol=1e-4)
spread = Exercise("spread", points=2)
tall = Exercise("tall", points=1)
robust = Exercise("robust", points=1, choices=["mean", "median"])
why = Question("why", points=2, prompt="Why is it?")
predictions = Exercise("predictions.csv", points=4)
