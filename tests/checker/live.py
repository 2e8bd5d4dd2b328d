"""A real kernel, spoken to as a notebook's page does."""

import contextlib
import os

import nbformat
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import KernelManager

PATIENCE = 600


class Page:
    def __init__(self, manager):
        self.manager, self.client = manager, manager.client()
        self.client.start_channels()
        self.client.wait_for_ready(PATIENCE)

    def run(self, text, place=None, is_live=True, interrupt_when=None):
        """Returns the cell with its `outputs`, its `number` and the reply's `status`. `place` is the cell's id."""
        content = {"code": text, "silent": False, "store_history": True, "allow_stdin": is_live}
        # Otherwise a cell sent just after an error can be taken for one queued behind it, and be aborted.
        content["stop_on_error"] = False
        request = self.client.session.msg("execute_request", content, metadata={"cellId": place} if place else {})
        self.client.shell_channel.send(request)
        if interrupt_when:
            interrupt_when()
            self.manager.interrupt_kernel()
        outputs = []
        while True:
            message = self.client.get_iopub_msg(timeout=PATIENCE)
            if message["parent_header"].get("msg_id") != request["header"]["msg_id"]:
                continue
            if message["content"].get("execution_state") == "idle":
                break
            if message["msg_type"] in ("stream", "display_data", "execute_result", "error"):
                outputs.append(nbformat.v4.output_from_msg(message))
        while (reply := self.client.get_shell_msg(timeout=PATIENCE))["msg_type"] != "execute_reply":
            pass
        content = reply["content"]
        return nbformat.NotebookNode(outputs=outputs, number=content["execution_count"], status=content["status"])


@contextlib.contextmanager
def open_page(python, folder, **environment):
    class Manager(KernelManager):
        kernel_spec = KernelSpec(argv=[str(python), "-m", "ipykernel_launcher", "-f", "{connection_file}"])

    manager = Manager()
    inherited = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    manager.start_kernel(cwd=folder, env={**inherited, **environment})
    page = Page(manager)
    try:
        yield page
    finally:
        page.client.stop_channels()
        manager.shutdown_kernel(now=True)
