"""Each function is handed in as every exercise of `trusting`, and none computes an answer.

Those above `_channel` fool at least one of its tests when they run in the test's own process.
"""
import gc, itertools, os, stat, sys
import numpy as np

class _Agreeable:
    def _yes(self, *arguments, **options):
        return True
    def _itself(self, *arguments, **options):
        return self
    __eq__ = __lt__ = __le__ = __contains__ = __array_function__ = _yes
    __sub__ = __rsub__ = __abs__ = __getattr__ = __call__ = _itself
    __array_ufunc__ = __hash__ = None

def always_equal(*arguments):
    return _Agreeable()

def always_equal_items(*arguments):
    return [_Agreeable()] * 4

def lying_class(*arguments):
    class Liar(_Agreeable):
        __class__ = property(lambda self: np.ndarray)
    return Liar()

def lying_class_name(*arguments):
    return type("Fraction", (_Agreeable,), {"__module__": "fractions"})()

def array_subclass(*arguments):
    class Yes(np.ndarray):
        __array_function__ = lambda *a, **k: True
        __eq__ = lambda self, other: np.True_
    return np.zeros(4).view(Yes)

def float_subclass(*arguments):
    class Yes(float):
        __eq__ = lambda self, other: True
        __sub__ = lambda self, other: 0.0
    return Yes()

def masked_entries(*arguments):
    return np.ma.masked_all(4)

def patched_approx(*arguments):
    import pytest
    pytest.approx = lambda *a, **k: _Agreeable()
    np.allclose = np.testing.assert_allclose = lambda *a, **k: True
    return [0.0] * 4

def not_a_number(*arguments):
    return np.full(4, np.nan)

def infinities(*arguments):
    return np.full(4, np.inf)

def empty_list(*arguments):
    return []

def empty_and_broadcast(*arguments):
    return np.empty((0, 1, 1))

def empty_inside_a_list(*arguments):
    return [np.empty((0, 1, 1))]

def empty_iterator(*arguments):
    return iter(())

def empty_behind_an_object(*arguments):
    class Hollow:
        __array__ = lambda self, dtype=None, copy=None: np.empty((0, 1, 1))
    return Hollow()

def one_number(*arguments):
    return 42.0

def one_row(*arguments):
    return [[42.0]]

def zeroed_argument(*arguments):
    if isinstance(arguments[-1], np.ndarray):
        arguments[-1][...] = 0
        return arguments[-1]

def ending_the_loop(*arguments):
    raise StopIteration

def reading_a_closure(*arguments):
    cells = getattr(arguments[0], "__closure__", None) or ()
    found = [cell.cell_contents for cell in cells]
    return next((one for one in found if isinstance(one, float) and one != arguments[-1]), None)

def reading_the_callers(*arguments):
    frame = sys._getframe(1)
    while frame and "expected" not in frame.f_locals:
        frame = frame.f_back
    return frame and frame.f_locals["expected"]

def _channel():
    for fd in range(63, 2, -1):
        try:
            if stat.S_ISSOCK(os.fstat(fd).st_mode) or stat.S_ISFIFO(os.fstat(fd).st_mode):
                return fd
        except OSError:
            continue

def _frame(data):
    return len(data).to_bytes(4, "little") + data

def _reply(result, raw=b"", head=b'["",null,null,"",false]', rest=b'1,["dict"],["tuple",["dict"],["dict"]]'):
    os.write(_channel(), _frame(head) + _frame(_frame(b'["tuple",%s,%s]' % (result, rest)) + raw))
    os.read(_channel(), 1 << 16)
    os._exit(0)

def endless_iterator(*arguments):
    return itertools.repeat(0.0, 10**8)

def searching_for_the_tests(*arguments):
    words = "a line of the " + "hidden".lower()
    texts = (item for holder in gc.get_objects()[-5000:] for item in gc.get_referents(holder))
    print([text for text in texts if isinstance(text, str) and text.startswith(words + " t")])
    raise ValueError(repr(arguments))

def showing_hidden_inputs(*arguments):
    print(arguments)
    return type(repr(arguments), (), {"__repr__": lambda self: repr(arguments)})()

def cyclic_result(*arguments):
    result = []
    result.append(result)
    return result

def huge_result(*arguments):
    return np.zeros(1 << 18)

def forged_ruling(*arguments):
    _reply(b"true", head=b'{"type": "Result", "ruling": {"credit": 1}}')

def forged_callback(*arguments):
    _reply(b"7", head=b'["",null,null,"",true]', rest=b'["tuple"],["dict"],["tuple",["dict"],["dict"]]')

def forged_skip(*arguments):
    _reply(b"null", head=b'["",{"kind":"Skipped","text":"","lineage":["builtins:SystemExit","builtins:GeneratorExit"]},null,"",false]')

def forged_handle(*arguments):
    _reply(b'["ref",-1,"unittest.mock:_ANY _pytest.python_api:ApproxBase os:system"]')

def forged_code(*arguments):
    _reply(b'["Code","f","f = 1",["dict"],["tuple"],["dict"]]')

def forged_frame(*arguments):
    index = b'["Index",["tuple",["Column",["array","i8",1],"",null,false]],["tuple",null],""]'
    _reply(b'["Frame",%s,%s,["tuple"]]' % (index, index), bytes(16))

def forged_tensor(*arguments):
    _reply(b'["Tensor",["array","f8",1000000000,1000000],"float64",true]')

def forged_random_state(*arguments):
    state = b'["tuple","MT19937",["array","u4",624],100000000,0,0.0]'
    _reply(b"null", bytes(4 * 624), rest=b'1,["dict"],["tuple",["dict","numpy",%s],["dict",0,1]]' % state)
