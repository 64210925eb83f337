"""Hearing the page in the middle of a cell.

A kernel reads nothing until the running cell ends, so a cell that waits for the page would wait
for ever. ipykernel has no call for this, and so its queue is read here.
"""

import threading
import time
from typing import Any

from ipykernel.eventloops import get_shell_stream


def listen(kernel: Any, seconds: float) -> None:
    """Deliver what widgets say in the next moment. All else, such as cells, keeps its turn."""
    time.sleep(seconds)
    if threading.current_thread() is not threading.main_thread():
        return  # the queue is the main thread's, which reads it when it is idle
    stream, session = get_shell_stream(kernel), kernel.session  # type: ignore[no-untyped-call]
    while stream.socket.poll(0):
        frames = stream.socket.recv_multipart(copy=False)
        if len(frames) > 1:  # a single frame is the kernel's note to itself
            sender, parts = session.feed_identities(frames, copy=False)
            header = session.unpack(parts[1].bytes)
            if header["msg_type"] == "comm_msg" and _is_custom(session.unpack(parts[4].bytes)):
                kernel.comm_manager.comm_msg(stream, sender, session.deserialize(parts, copy=False))
                continue
        stream.io_loop.add_callback(kernel.shell_main, None, frames)


def _is_custom(content: dict[str, Any]) -> bool:
    return bool(content["data"].get("method") == "custom")
