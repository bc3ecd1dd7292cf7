"""A test's change to a table that the work returned is noticed, however it is made."""

import pandas as pd
import pytest

from grader.testing.copies import Ties

CHANGES = [
    "table.loc[0, 'x'] = 9.0",
    "table.loc[1, 'word'] = 'c'",
    "table['x'] = table['x'].astype('float32')",
    "table['kind'] = table['kind'].cat.rename_categories(['p', 'q'])",
    "table.columns = ['word', 'x', 'kind']",
    "table.index.name = 'row'",
    "table.index = [1, 0]",
    "table.insert(0, 'new', 1)",
]


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_to_a_table_goes_back_once(change):
    columns = {"x": [1.0, 2.0], "word": ["a", None], "kind": pd.Categorical(["u", "v"])}
    ties, table = Ties(), pd.DataFrame(columns)
    ties.add(1, table)
    assert ties.changes() == ({}, [])
    exec(change, {"table": table})
    assert list(ties.changes()[0]) == [1]
    assert ties.changes() == ({}, [])
