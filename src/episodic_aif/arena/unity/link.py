"""The connection to one Unity player, in place of the client's own.

The client's listens on every interface, waits for ever on a player that dies while greeting, and
keeps the interpreter from exiting. This one offers the same three methods without those faults.
"""

import queue
import threading
import time
from collections.abc import Callable
from concurrent.futures import Executor, Future
from typing import Any

import grpc
from mlagents_envs.communicator_objects import unity_to_external_pb2_grpc as service
from mlagents_envs.communicator_objects.unity_message_pb2 import UnityMessageProto

from episodic_aif.errors import UserError

_CARRY_ON, _QUIT = 200, 400


class PlayerFault(Exception):
    """The player failed. The text completes the sentence "the Unity player ..."."""


class _DaemonThreads(Executor):
    """Python joins an ordinary pool's threads at exit, and the player's call is always waiting in one."""

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **options: Any) -> Future:
        future: Future = Future()
        threading.Thread(
            target=lambda: future.set_result(function(*arguments, **options)), daemon=True
        ).start()
        return future


class LoopbackLink(service.UnityToExternalProtoServicer):
    """Python is the server: the player calls with its observations, and the reply is its next command."""

    def __init__(self, timeout: float, port: int = 0) -> None:
        """Port 0 lets the system choose a free one, so that runs cannot collide."""
        self._timeout = timeout
        self._calls: queue.SimpleQueue = queue.SimpleQueue()
        self._replies: queue.SimpleQueue = queue.SimpleQueue()
        self._closed = False
        self._server = grpc.server(_DaemonThreads(), options=[("grpc.so_reuseport", 0)])
        service.add_UnityToExternalProtoServicer_to_server(self, self._server)
        try:
            self.port = self._server.add_insecure_port(f"127.0.0.1:{port}")
        except RuntimeError as error:
            cause = f"port {port} is busy" if port else "no port is free"
            raise UserError(f"cannot listen on 127.0.0.1 for the Unity player: {cause}") from error
        self._server.start()

    def Exchange(self, request: Any, context: Any) -> Any:
        self._calls.put(request)
        return self._replies.get()

    def initialize(self, inputs: Any, check_alive: Callable[[], None]) -> Any:
        greeting = self._next_call(check_alive)
        self.exchange(inputs, check_alive)
        return greeting.unity_output

    def exchange(self, inputs: Any, check_alive: Callable[[], None]) -> Any:
        self._replies.put(UnityMessageProto(header={"status": _CARRY_ON}, unity_input=inputs))
        call = self._next_call(check_alive)
        if call.header.status != _CARRY_ON:
            raise PlayerFault("ended the connection")
        return call.unity_output

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            self._replies.put(UnityMessageProto(header={"status": _QUIT}))
            self._server.stop(grace=0.5).wait()

    def _next_call(self, check_alive: Callable[[], None]) -> Any:
        deadline = time.monotonic() + self._timeout
        while not self._closed:
            try:
                return self._calls.get(timeout=0.05)
            except queue.Empty:
                check_alive()
            if time.monotonic() > deadline:
                raise PlayerFault(f"did not answer within {self._timeout:g} seconds and was stopped")
        raise PlayerFault("has been closed")
