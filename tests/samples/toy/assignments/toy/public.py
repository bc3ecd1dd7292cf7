from grader import Assignment, Exercise, Limits

assignment = Assignment(
    limits=Limits(cpu_seconds=0.5, memory_mib=200, output_chars=100_000, result_mib=1, scratch_mib=1)
)
double = Exercise("double", points=10)
total = Exercise("total", points=10)


@double.check(trials=2)
def short(rng):
    """Doubles three numbers."""
    return (rng.normal(size=3),)


@total.check(trials=2)
def few(rng):
    """Adds three numbers."""
    return (rng.normal(size=3),)
