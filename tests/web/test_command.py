"""`cutgraph ui`, as a separate process."""

import signal
import subprocess
import sys

import httpx


def test_the_printed_address_opens_the_page_and_ctrl_c_ends_it(tmp_path):
    command = [sys.executable, "-m", "cutgraph", "ui", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().split()[-1]
            assert address.startswith("http://127.0.0.1:")
            assert httpx.get(address.partition("?")[0]).is_client_error
            assert 'id="add-files"' in httpx.get(address, follow_redirects=True).text
            server.send_signal(signal.SIGINT)
            assert (server.communicate(timeout=30)[1], server.returncode) == ("", 0)
        finally:
            server.kill()
