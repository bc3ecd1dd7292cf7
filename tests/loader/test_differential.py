"""Random programs give the same results through the loader as through Python itself."""

import decimal
import random
import re
import sys
import types

import numpy as np
import pytest
from commands import sampled
from loader.works import fresh_interpreter, load_here

from grader.protocol.work import Wanted, Work

# `A` and `B` stand for variables, `F` and `G` for functions, `K` for a class and `N` for a number.
STATEMENTS = """
A = N
A = [N]
A = {N: [N]}
A = np.arange(3.0) + N
A = B
A = B = [N]
A, B = B, A
A = (B, N)
A = [B]
A = {0: B}
A = B[0]
A = B[1:]
A = B.ravel()
A = B.append
A = len(B)
A = copy.copy(B)
A = iter(range(9))
A = next(B)
A = np.random.default_rng(N)
A = B.integers(99)
A = np.random.randint(99)
A = random.randrange(99)
A = collections.Counter()
A = functools.partial(F)
A = F
A = F()
A = K()
A = K
A = lambda: B
A = (item for item in B)
A = decimal.Decimal(1) / 3
A += B
A *= 2
A[0] = N
A[0] = B
A[0] += 1
A[0].append(N)
A.append(N)
A.append(B)
A.pop()
A.sort(reverse=True)
A.update({N: N})
A.value = N
A.bump()
A()
A(N)
del A
del A[0]
print(A)
print(list(A))
print(F())
print(A := N)
np.random.seed(N)
np.random.rand()
np.random.shuffle(A)
np.add(A, 1, out=A)
np.seterr(divide="raise")
np.seterr(all="ignore")
random.seed(N)
decimal.getcontext().prec = N + 1
heapq.heappush(A, N)
setattr(A, "value", N)
setattr(K, "value", N)
K.value = N
F.value = N
math.value = N
F()
G = F
G = functools.lru_cache(F)
change(A)
mark(A)
mark(F)
mark(K)
mark(math)
for A in range(N): pass
for A in B: A.append(N)
for item in range(2): A.append(item)
[A.append(item) for item in range(2)]
if A: B = N
if len(A) > 1:|    B = N|else:|    A = [N]
try:|    A|except NameError:|    B = N
try:|    import absent_library as A|except ImportError:|    A = N
with contextlib.suppress(Exception): A.append(N)
match A:|    case [B, *_]: pass
def F(): return A
def F(): return N
def F(x=A): return x
def F(x=[]):|    x.append(N)|    return len(x)
def F(): A.append(N)
def F(): A[0] = N
def F(): return G()
def F(): return K().value
def F(): return G.value
def F(): return math.value
def F(): return getattr(G, "value", 0)
def F(): return [A for A in range(N)], B
def F(): return np.random.randint(99)
def F(): return np.geterr()["divide"]
def F(): return decimal.Decimal(1) / 3
def F():|    global A|    A = [N]
def F():|    global A|    A += 1
def F():|    A = B|    A.append(N)
def F():|    K.value = N
def F():|    def inner(A): return A|    return A
F = counter()
class K:|    value = N|    def bump(self): self.value += 1
class K:|    value = N|    def bump(self): type(self).value += 1
class K:|    value = []|    def bump(self): self.value.append(N)
class K:|    value = A|    def bump(self): B.append(N)
class K(K): pass
""".strip().splitlines()
OPENING = """
import collections, contextlib, copy, decimal, functools, heapq, math, random
import numpy as np
def change(value): value[0] = 7
def mark(value): value.value = 8
def counter():
    count = 0
    def tick():
        nonlocal count
        count += 1
        return count
    return tick
"""
CHOICES = {"A": "abcd", "B": "abcd", "F": ["p", "q", "r"], "G": ["p", "q", "r"], "K": ["C", "D"]}


def filled(rng, template):
    for letter, names in {**CHOICES, "N": "12345"}.items():
        name = rng.choice(names)
        template = re.sub(rf"\b{letter}\b", name, template)
    return template.replace("|", "\n") + "\n"


def plain(text):
    module = sys.modules["plain"] = types.ModuleType("plain")
    exec(text, vars(module))
    return vars(module)


def program(seed):
    """Statements that Python can run, then a function that reads some of what they leave."""
    rng, text = random.Random(seed), OPENING
    with fresh_interpreter():
        space = plain(text)
        for _ in range(rng.randrange(20, 150)):
            statement = filled(rng, rng.choice(STATEMENTS))
            try:
                exec(statement, space)
                text += statement
            except Exception:
                continue
    results = (filled(rng, rng.choice(["A", "A", "F()", "K().value"])) for _ in range(2))
    return text + "".join(f"def f{n}(): return {result}" for n, result in enumerate(results))


def shown(value, depth=0):
    if isinstance(value, dict):
        value = list(value.items())
    if isinstance(value, list | tuple) and depth < 4:
        return [shown(item, depth + 1) for item in value[:20]]
    if isinstance(value, int | float | str | np.ndarray | np.generic | decimal.Decimal):
        return repr(value)
    if isinstance(value, np.random.Generator):
        return value.integers(999)
    if isinstance(value, types.FunctionType):
        return value.__name__
    return type(value).__name__, depth < 4 and shown(getattr(value, "value", 0), depth + 1)


def results(functions):
    found = []
    for name in ("f0", "f1"):
        try:
            found.append(shown(functions[name]()))
        except Exception as error:
            found.append(type(error).__name__)
    return found


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("first", sampled(range(0, 300, 100), 0))
def test_random_programs_agree_with_python(first):
    compared = skipped = 0
    for seed in range(first, first + 100):
        text = program(seed)
        try:
            with fresh_interpreter():
                expected = results(plain(text))
        except Exception:  # A statement that failed midway had an effect on the next ones.
            continue
        with fresh_interpreter():
            work = load_here(Work.from_text("work.py", text), [Wanted("f0"), Wanted("f1")])
            assert results(work.values) == expected, f"seed {seed}\n{text}"
        compared += 1
        skipped += any("Skipped" in note for note in work.report.notes)
    assert compared > 80
    assert skipped > compared / 3, "too few programs have anything skipped to tell"
