import pytest
from blind_samples import FILES, graded_samples
from commands import sampled

NAMES = sorted({path.stem for path in FILES})
# Wrong samples that earn everything, by the start of their labels, and why no check is added.
EXPECTED_MISSES = {
    "zeros_like inherits an integer theta": "The handout says that theta holds floats.",
    "Twenty-five undamped Newton steps": "The handout says that counts are small.",
    "It adds nothing when the first": "The handout says that X has no column of ones.",
    "It compares indices with is not": "It takes 258 splits of 258 rows, from every student.",
}


@pytest.mark.parametrize("name", sampled(NAMES, "gradient_descent"))
def test_right_answers_earn_everything_and_wrong_ones_do_not(name, tmp_path):
    samples = graded_samples([path for path in FILES if path.stem == name], tmp_path, "--jobs", 1)
    assert len(samples) > 10
    earns = [one.right or one.label.startswith(tuple(EXPECTED_MISSES)) for one in samples]
    passed = [one.result["status"] == "passed" for one in samples]
    assert [one.label for one, a, b in zip(samples, earns, passed, strict=True) if a != b] == []
