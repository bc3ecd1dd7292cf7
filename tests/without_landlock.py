"""Run a command as a kernel without Landlock would: `python without_landlock.py COMMAND...`."""

import errno
import os
import sys

from seccompy import Filter

if __name__ == "__main__":
    rules = Filter()
    for call in ("landlock_create_ruleset", "landlock_add_rule", "landlock_restrict_self"):
        rules.errno(call, errno.ENOSYS)
    rules.load()
    os.execvp(sys.argv[1], sys.argv[1:])
