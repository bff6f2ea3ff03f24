"""Nothing that we do may bring down the user's tmux server."""

import threading
from concurrent.futures import ThreadPoolExecutor

from lazy_llm.terminals.tmux.output import Output
from lazy_llm.terminals.tmux.server import Server
from tests.harness.waiting import PATIENCE_SECONDS


def test_our_clients_come_and_go_while_our_commands_raise_notifications(world, monkeypatch):
    for name, value in (world.env | {f"PADDING{n}": "x" * 50 for n in range(200)}).items():
        monkeypatch.setenv(name, value)  # a larger environment makes a longer handshake
    server, pane, done = Server(world.socket), world.panes()[0], threading.Event()
    world.tmux("pipe-pane", "-t", pane, "cat >/dev/null")

    def notify():
        while not done.is_set():
            server.run(["copy-mode", "-t", pane], ["copy-mode", "-q", "-t", pane])

    def follow():
        for _ in range(40):
            heard = threading.Semaphore(0)
            output = Output(server, pane, lambda data, heard=heard: heard.release())
            assert all(heard.acquire(timeout=PATIENCE_SECONDS) for _ in ("starting", "attached"))
            output.stop()

    with ThreadPoolExecutor() as pool:
        noise, followers = pool.submit(notify), [pool.submit(follow) for _ in range(3)]
        try:
            world.until(lambda: noise.done() or all(follower.done() for follower in followers))
        finally:
            done.set()
        for future in (noise, *followers):
            future.result()
    assert world.panes() == [pane]
    world.until(lambda: world.tmux("list-clients") == "")
