from grader import plots

from . import solution
from .public import chart


@chart.test
def shows_the_medians(work):
    (plot,) = plots(work.chart)
    heights = [height for bars in plot.bars for height in bars.y]
    assert dict(zip(plot.xticks, heights, strict=True)) == solution.medians.to_dict()
