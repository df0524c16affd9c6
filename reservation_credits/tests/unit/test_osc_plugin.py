import subprocess
import sys
import unittest


def modules_loaded_by(module):
    program = f"import sys; had = set(sys.modules); import {module}; print(*set(sys.modules) - had)"
    return set(subprocess.check_output([sys.executable, "-c", program], text=True).split())


class PluginTest(unittest.TestCase):
    def test_other_openstack_commands_pay_for_three_small_modules(self):
        loaded = modules_loaded_by("reservation_credits.osc.plugin")
        self.assertEqual(
            {"reservation_credits", "reservation_credits.osc", "reservation_credits.osc.plugin"},
            {name for name in loaded if name.partition(".")[0] not in sys.stdlib_module_names},
        )
