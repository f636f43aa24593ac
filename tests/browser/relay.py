"""A network between the browser and the server that a test can cut."""

import contextlib
import socket
import socketserver
import threading


class Relay(socketserver.ThreadingTCPServer):
    """Passes connections on loopback to the server at `target`, which a test may change, or set to None."""

    daemon_threads = True

    def __init__(self, target):
        super().__init__(("127.0.0.1", 0), None)
        self.target, self.url, self._open = target, f"http://127.0.0.1:{self.server_address[1]}", []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def finish_request(self, client, _):
        if self.target:
            with socket.create_connection(("127.0.0.1", int(self.target.rpartition(":")[2]))) as server:
                self._open += client, server
                threading.Thread(target=_copy, args=(client, server), daemon=True).start()
                _copy(server, client)

    def cut(self):
        self.target = None
        for connection in self._open:
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def server_close(self):
        self.cut()
        self.shutdown()
        super().server_close()


def _copy(source, sink):
    with contextlib.suppress(OSError):
        while data := source.recv(1 << 16):
            sink.sendall(data)
        sink.shutdown(socket.SHUT_WR)
