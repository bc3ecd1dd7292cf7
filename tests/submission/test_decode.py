"""A script keeps its meaning in whichever encoding its editor saved it."""

import ast

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.submission import Refused
from grader.submission.decode import decode

LETTERS = {
    "cp949": "비용함수를계산 똠",
    "gbk": "计算代价函数 鑫乗",
    "cp950": "計算成功許 蓋",
    "cp932": "コストを表示能ソ ｱ",
    "euc_jp": "コストを表示 ",
    "cp1251": "Стоимость яЁ",
    "cp866": "Стоимость яЁ",
    "cp1252": "coût évalué…",
    "mac_roman": "coût évalué…",
    "utf-16": "비용 θ",
}
CODE = "# {0}\ndef cost(x):\n    'Doc {0}.'\n    return 2 * x  # {0}\ny = cost(3)\n"


def without_docstring(text):
    tree = ast.parse(text)
    del tree.body[0].body[0]
    return ast.dump(tree)


@pytest.mark.filterwarnings("ignore:invalid escape sequence")
@settings(max_examples=20)
@given(st.data())
@pytest.mark.parametrize("encoding", LETTERS)
def test_a_comment_in_any_code_page_changes_nothing(encoding, data):
    text = CODE.format(data.draw(st.text(LETTERS[encoding])) * data.draw(st.sampled_from([1, 50])))
    assert without_docstring(decode("a.py", text.encode(encoding))) == without_docstring(text)


def test_other_bytes_are_not_text():
    with pytest.raises(Refused, match="is not text"):
        decode("a.py", bytes(range(256)) * 3)
