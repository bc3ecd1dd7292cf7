from grader import Assignment, Exercise, Question, plots

assignment = Assignment(data=["rides.csv"], given=["rides"])
missing = Exercise("missing", points=2)
medians = Exercise("medians", points=3, any_order=True)
chart = Exercise("chart", points=3)
why = Question("why", points=2, prompt="Why does the median suit these rides better than the mean?")


@chart.test
def has_bars_and_a_label(work):
    (plot,) = plots(work.chart)
    assert plot.bars
    assert plot.ylabel
