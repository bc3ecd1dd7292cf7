"""Each function passes a limit, named in its docstring. All end by themselves if let."""
import ctypes, os, signal, sys, threading, time
import numpy as np

def _for_a_while():
    end = time.time() + 15
    while time.time() < end:
        yield

def spin(x):
    "timeout"
    for _ in _for_a_while():
        pass

def sleep(x):
    "timeout"
    time.sleep(15)

def spin_deaf_to_signals(x):
    "timeout"
    signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    for _ in _for_a_while():
        try:
            sum(range(10**6))
        except BaseException:
            pass

def flood_the_descriptor(x):
    "timeout"
    for _ in _for_a_while():
        os.write(1, b"x" * 4096)

def flood_output(x):
    "output_limit"
    for _ in range(10_000):
        print("x" * 100)
    return 2 * x

def flood_errors_and_carry_on(x):
    "output_limit"
    try:
        sys.stderr.write("x" * 1_000_000)
    except BaseException:
        pass
    return 2 * x

def one_large_array(x):
    "memory_limit"
    np.ones(50_000_000)
    return 2 * x

def many_small_arrays(x):
    "memory_limit"
    kept = [np.empty(100_000) for _ in range(500)]
    return 2 * x

def large_result(x):
    "result_limit"
    return np.zeros(1_000_000)

def many_small_results(x):
    "result_limit"
    return [[1, "a"]] * 20_000

def deep_result(x):
    "result_limit"
    for _ in range(100):
        x = [x]
    return x

def circular_result(x):
    "result_limit"
    loop = []
    loop.append(loop)
    return loop

def long_iterator(x):
    "result_limit"
    return iter(range(10**7))

def large_file(x):
    "scratch_limit"
    with open("large", "wb") as file:
        file.write(bytes(3_000_000))
    return 2 * x

def many_files(x):
    "scratch_limit"
    for number in range(8):
        with open(f"file{number}", "wb") as file:
            file.write(bytes(900_000))
    return 2 * x

def closed_folders(x):
    "scratch_limit"
    for number in range(1100):
        os.mkdir(f"folder{number}", 0)
    return 2 * x

def exit_at_once(x):
    "crashed"
    os._exit(0)

def segfault(x):
    "crashed"
    ctypes.string_at(0)

def abort(x):
    "crashed"
    os.abort()

def close_the_channel(x):
    "crashed"
    os.closerange(3, 64)
    return 2 * x

def interrupt(x):
    "crashed"
    raise KeyboardInterrupt

def exit_politely(x):
    "error"
    sys.exit(0)

def endless_recursion(x):
    "error"
    return endless_recursion(x)
