import numpy as np

from grader import Assignment, Exercise, Limits

assignment = Assignment(limits=Limits(cpu_seconds=0.3, result_mib=1))
names = ("double", "double_exactly", "double_lazily", "apply", "noise")
double, exactly, lazily, apply, noise = (Exercise(name, points=10) for name in names)
CONSTANT = np.array([1.0, 2.0, 3.0])


@double.test
def on_a_constant(work):
    assert np.allclose(work.double(CONSTANT), 2 * CONSTANT)
