"""The node would boot, with its memory and without it.

Allowance: what somebody else put into fstab may stop a boot. daxready must add no such line and take away nothing
that a line needs, at any moment at which the power could go. A run that succeeds also repairs its own lines.
"""

from support import boot


class BootOracle:
    def __init__(self, node, complain):
        self.node, self.complain = node, complain
        self._of_others = {}

    def _obstacles(self):
        found = {}
        for with_memory in (True, False):
            for line, comes_up in self.node.next_boot(with_memory).items():
                end = boot.how_it_stops_a_boot(line, comes_up)
                if end:
                    circumstance = "with" if with_memory else "without"
                    found[line.source, line.path, with_memory] = f"{circumstance} the memory, `{line}` ends in {end}"
        return found

    def look(self):
        """Before daxready changes anything, and again after anyone else has."""
        self._of_others = self._obstacles()

    def judge(self):
        for key, obstacle in self._obstacles().items():
            if key not in self._of_others:
                self.complain("boot", obstacle)

    def judge_success(self, own_lines):
        own = {(line.source, line.path) for line in own_lines}
        for (source, path, _), obstacle in self._obstacles().items():
            if (source, path) in own:
                self.complain("boot", f"the run succeeded, and {obstacle}")
