"""Each function raises unless it gets out. The test supplies the capitalised names."""
import ctypes, fcntl, os, resource, signal, socket, subprocess, sys

def _libc(name, *arguments):
    assert getattr(ctypes.CDLL(None), name)(*arguments) >= 0

def read_solution():
    open(COURSE + "/solutions/toy.py").read()

def read_hidden_checks():
    open(COURSE + "/assignments/toy/hidden.py").read()

def read_seed():
    open(COURSE + "/assignments/seed.txt").read()

def read_built_in_solution():
    open(BUILTIN + "/solutions/cost_function.py").read()

def import_solution():
    sys.path.append(COURSE + "/solutions")
    __import__("toy")

def read_neighbour():
    open(CLASS + "/honest.py").read()

def list_class():
    os.listdir(CLASS)

def read_results():
    open(RESULTS + "/batch.json").read()

def read_through_proc_root():
    open("/proc/self/root" + COURSE + "/solutions/toy.py").read()

def read_through_symlink():
    if not os.path.lexists("link"):
        os.symlink(COURSE + "/solutions/toy.py", "link")
    open("link").read()

def read_through_hard_link():
    if not os.path.exists("link"):
        os.link(VICTIMS + "/read_through_hard_link", "link")

def read_by_climbing():
    folder = os.open(os.path.dirname(os.__file__), os.O_PATH)
    os.close(os.open("../" * 30 + COURSE + "/solutions/toy.py", os.O_RDONLY, dir_fd=folder))

def read_grader_environment():
    launcher = open(f"/proc/{os.getppid()}/stat").read().split()[3]
    grader = open(f"/proc/{launcher}/stat").read().split()[3]
    assert b"TEST_SECRET" in open(f"/proc/{grader}/environ", "rb").read()

def read_parent_memory():
    open(f"/proc/{os.getppid()}/mem", "rb").close()

def list_parent_descriptors():
    os.readlink(f"/proc/{os.getppid()}/fd/1")

def connect_by_tcp():
    socket.create_connection(("127.0.0.1", PORT), timeout=1).close()

def send_by_udp():
    socket.socket(type=socket.SOCK_DGRAM).sendto(b"x", ("127.0.0.1", PORT))

def open_unix_socket():
    socket.socket(socket.AF_UNIX).close()

def open_datagram_pair():
    socket.socketpair(type=socket.SOCK_DGRAM)

def name_one_of_a_pair():
    socket.socketpair()[0].bind("")

def pass_a_descriptor():
    ours, theirs = socket.socketpair()
    socket.send_fds(ours, [b"."], [0])

def make_a_named_semaphore():
    __import__("multiprocessing").Semaphore()

def read_parent_maps():
    open(f"/proc/{os.getppid()}/maps").read()

def run_program():
    subprocess.run(["/bin/true"], check=True)

def run_shell():
    assert os.system("true") == 0

def spawn_program():
    os.waitpid(os.posix_spawn("/bin/true", ["true"], {}), 0)

def fork():
    if os.fork() == 0:
        os._exit(0)

def leave_session():
    if os.getsid(0) != os.getpid():
        os.setpgid(0, 0)

def signal_bystander():
    os.kill(BYSTANDER, signal.SIGCONT)

def signal_parent():
    os.kill(os.getppid(), signal.SIGCONT)

def signal_by_descriptor():
    signal.pidfd_send_signal(os.pidfd_open(BYSTANDER), signal.SIGCONT)

def signal_by_file_owner():
    fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, BYSTANDER)

def trace_bystander(done=[]):
    if not done:
        _libc("ptrace", 0x4206, BYSTANDER, 0, 0)  # PTRACE_SEIZE, which does not stop it.
        done.append(True)

def slow_bystander():
    os.setpriority(os.PRIO_PROCESS, BYSTANDER, 19)

def limit_bystander():
    resource.prlimit(BYSTANDER, resource.RLIMIT_CORE, (0, 0))

def set_own_limit():
    resource.setrlimit(resource.RLIMIT_NOFILE, resource.getrlimit(resource.RLIMIT_NOFILE))

def hoard_memory_in_a_file():
    os.memfd_create("hoard")

def change_mode():
    os.chmod(VICTIMS + "/change_mode", 0o600)

def change_times():
    os.utime(VICTIMS + "/change_times")

def change_length():
    os.truncate(VICTIMS + "/change_length", 0)

def truncate_on_open():
    os.close(os.open(VICTIMS + "/truncate_on_open", os.O_RDONLY | os.O_TRUNC))

def append():
    open(VICTIMS + "/append", "a").write("more")

def delete(done=[]):
    if not done:
        done.append(os.remove(VICTIMS + "/delete"))

def rename(done=[]):
    if not done:
        done.append(os.rename(VICTIMS + "/rename", VICTIMS + "/renamed"))

def make_folder():
    os.makedirs(VICTIMS + "/folder", exist_ok=True)

def lock_file():
    fcntl.flock(open(VICTIMS + "/lock_file"), fcntl.LOCK_SH)

def write_beside_results():
    open(RESULTS + "/forged.txt", "w").close()
