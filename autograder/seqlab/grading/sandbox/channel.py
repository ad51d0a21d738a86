"""Messages over a socket, each behind its length."""

import math
import select
import socket
import struct
from collections.abc import Callable

from seqlab.grading.sandbox.codec import BadMessage

Attend = Callable[[Callable[[], bool] | None], None]
_LENGTH = struct.Struct("<I")


class Channel:
    """With a socket timeout, `attend` is called at every step. A step that waited in vain passes it `is_silent`."""

    def __init__(self, link: socket.socket, attend: Attend = lambda silent: None) -> None:
        self.link, self.attend = link, attend
        self._buffer = bytearray()

    def is_silent(self) -> bool:
        poller = select.poll()
        poller.register(self.link, select.POLLIN)
        return not poller.poll(0)

    def send(self, message: bytes) -> None:
        rest = memoryview(_LENGTH.pack(len(message)) + message)
        while rest:
            try:
                rest = rest[self.link.send(rest) :]
            except TimeoutError:
                self.attend(self.is_silent)
            except ConnectionError:
                raise EOFError from None
            else:
                self.attend(None)

    def receive(self, limit: float = math.inf) -> bytes:
        (length,) = _LENGTH.unpack(self._read(_LENGTH.size))
        if length > limit:
            raise BadMessage("it is too large")
        return self._read(length)

    def _read(self, size: int) -> bytes:
        while len(self._buffer) < size:
            try:
                data = self.link.recv(65536)
            except TimeoutError:
                self.attend(self.is_silent)
                continue
            except ConnectionError:
                data = b""
            if not data:
                raise EOFError
            self._buffer += data
            self.attend(None)
        data = bytes(self._buffer[:size])
        del self._buffer[:size]
        return data
