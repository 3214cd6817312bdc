"""Scripted servers and proxies on loopback, for failures that a real server does not show."""

import contextlib
import socketserver
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import grpc
import h2.config
import h2.connection
import h2.events

from knight.v1 import knight_pb2 as pb
from knight.v1 import knight_pb2_grpc


@contextlib.contextmanager
def tcp_server(serve):
    """Yields an address whose connections each go to `serve(socket)`."""

    def handle(connection, _peer, _server):
        with contextlib.suppress(OSError):
            serve(connection)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), handle) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()


def http2_server(respond):
    """Like `tcp_server`, with each request going to `respond(h2_connection, stream_id)`."""

    def serve(connection):
        peer = h2.connection.H2Connection(h2.config.H2Configuration(client_side=False))
        peer.initiate_connection()
        while data := connection.recv(65536):
            for event in peer.receive_data(data):
                if isinstance(event, h2.events.RequestReceived):
                    respond(peer, event.stream_id)
            connection.sendall(peer.data_to_send())

    return tcp_server(serve)


class ScriptedServer(knight_pb2_grpc.KnightServiceServicer):
    """Gives each GetInfo to the next of `steps`, and to the last from then on."""

    def __init__(self, *steps):
        self.call_times = []
        self._steps = steps
        self._server = grpc.server(ThreadPoolExecutor(2))
        knight_pb2_grpc.add_KnightServiceServicer_to_server(self, self._server)
        self.address = f"127.0.0.1:{self._server.add_insecure_port('127.0.0.1:0')}"

    def GetInfo(self, _request, context):
        step = self._steps[min(len(self.call_times), len(self._steps) - 1)]
        self.call_times.append(time.monotonic())
        return step(context)

    def __enter__(self):
        self._server.start()
        return self

    def __exit__(self, *_exception):
        self._server.stop(None)


def answers(after=0.0, version="scripted"):
    def step(_context):
        time.sleep(after)
        return pb.Info(version=version)

    return step


def fails(code=grpc.StatusCode.UNAVAILABLE, message="scripted", details=None, after=0.0):
    def step(context):
        time.sleep(after)
        if details is not None:
            context.set_trailing_metadata([("grpc-status-details-bin", details)])
        context.abort(code, message)

    return step
