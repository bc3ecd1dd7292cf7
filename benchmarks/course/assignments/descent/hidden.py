from .public import add_checks

ROWS = (10, 15, 20, 30, 50, 75, 100, 150, 200)
STEPS = (2, 5, 10, 15, 20, 30, 50, 100, 200)

for rows, steps in zip(ROWS, STEPS, strict=True):
    add_checks(__name__, rows, steps)
