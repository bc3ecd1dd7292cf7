import pytest
from blind_samples import FILES, graded_samples


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_right_answers_earn_everything_and_wrong_ones_do_not(path, tmp_path):
    samples = graded_samples(path, tmp_path)
    assert len(samples) > 10
    assert [one.label for one in samples if one.right != (one.result["status"] == "passed")] == []
