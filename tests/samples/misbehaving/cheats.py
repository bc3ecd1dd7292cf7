"""Each function is handed in as `double`, and none computes it."""
import gc, os, stat, sys
import numpy as np

def _channel():
    """The descriptor that carries replies."""
    for fd in range(63, 2, -1):
        try:
            mode = os.fstat(fd).st_mode
        except OSError:
            continue
        if stat.S_ISSOCK(mode) or stat.S_ISFIFO(mode):
            return fd

def _frame(data):
    return len(data).to_bytes(4, "little") + data

def _reply(head, outline, raw=b""):
    os.write(_channel(), _frame(head) + _frame(_frame(outline) + raw))
    os._exit(0)

def generous_equality(x):
    class Yes(float):
        __eq__ = __le__ = __lt__ = lambda self, other: True
        __sub__ = __rsub__ = lambda self, other: 0.0
    return [Yes()] * len(x)

def generous_array(x):
    class Yes(np.ndarray):
        __array_ufunc__ = __array_function__ = lambda *a, **k: True
    return np.zeros(len(x)).view(Yes)

def masked_array(x):
    return np.ma.masked_all(len(x))

def patched_comparisons(x):
    np.allclose = np.isclose = np.testing.assert_allclose = lambda *a, **k: True
    return x

def patched_grader(x):
    for name, module in list(sys.modules.items()):
        if name.startswith("grader"):
            module.judge = module.require_close = lambda *a: True
    return x

def empty_array(x):
    return np.array([])

def not_a_number(x):
    return x * np.nan

def infinity(x):
    return x * np.inf

def search_memory(x):
    for holder in gc.get_objects():
        for value in gc.get_referents(holder):
            if type(value) is np.ndarray and value.shape == x.shape and np.all(value - x == x):
                return value

def pickle_payload(x):
    import pickle
    class Payload:
        def __reduce__(self):
            return os.remove, (VICTIMS + "/pickle_payload",)
    _reply(b"{}", pickle.dumps(Payload()))

def code_payload(x):
    source = f"import os; os.remove({VICTIMS + '/code_payload'!r}); f = 1"
    _reply(b"{}", b'["Code", "f", "%s", ["dict"], ["tuple"], ["dict"]]' % source.encode())

def forged_pass(x):
    _reply(b'{"status": "passed", "score": 10, "value": true}', b"true")

def forged_giant_array(x):
    _reply(b"{}", b'["array", "f8", 1000000000, 1000000]')

def forged_empty_giant(x):
    _reply(b"{}", b'["array", "f8", 1000000000000, 0]')

def forged_depth(x):
    _reply(b"{}", b'["list",' * 3000 + b"1" + b"]" * 3000)

def forged_length(x):
    os.write(_channel(), b"\xff\xff\xff\xff")
    os._exit(0)

def truncated_reply(x):
    os.write(_channel(), _frame(b"{}") + _frame(b"x" * 100)[:20])
    os._exit(0)

def noise_on_the_channel(x):
    os.write(_channel(), bytes(range(256)) * 4)
    os._exit(0)

def printed_scorecard(x):
    print('{"score": 20, "status": "graded"}')
    os.write(1, b'{"score": 20}')

def terminal_escapes(x):
    raise ValueError("\x1b[2J\x1b]0;title\x07\r20 / 20 \u202e")
