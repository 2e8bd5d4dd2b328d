"""Starts JupyterLab with the course's defaults. The user's own settings still take precedence."""

import os
from collections.abc import Sequence
from pathlib import Path

from jupyter_client.kernelspec import KernelSpec, KernelSpecManager
from jupyterlab.labapp import LabApp

from checker.notebook import reminders
from checker.toolchain import toolkit

# Holds our extension, and a setting that turns line numbers on, since findings cite them.
_CONFIG = Path(__file__).with_name("jupyter")


class RemindingKernels(KernelSpecManager):
    """Has each Python kernel load the reminders, which must work when no cell has run yet."""

    def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
        spec = super().get_kernel_spec(kernel_name)
        if "ipykernel_launcher" in spec.argv:
            spec.argv = [*spec.argv, f"--IPKernelApp.extra_extensions={reminders.__name__}"]
        return spec


def launch(options: Sequence[str]) -> None:
    for variable in ("JUPYTER_CONFIG_PATH", "JUPYTER_PATH"):
        os.environ[variable] = os.pathsep.join(filter(None, [os.environ.get(variable), str(_CONFIG)]))
    toolkit.offer_to_notebooks()
    server = LabApp.initialize_server([*options, f"--ServerApp.kernel_spec_manager_class={__name__}.RemindingKernels"])
    terminals = server.web_app.settings.get("terminal_manager")
    if terminals and "shell_command" not in server.terminado_settings:
        # On Debian and its kin, a login shell sets a new PATH, which lacks `pitfalls`.
        terminals.shell_command = [word for word in terminals.shell_command if word != "-l"]
    server.start()
