"""Messages over a socket, each behind its length."""

import math
import socket
import struct
from collections.abc import Callable

from seqlab.grading.sandbox.codec import BadMessage

_LENGTH = struct.Struct("<I")


class Channel:
    """With a socket timeout, `attend` is called at every step, and told whether that step waited in vain."""

    def __init__(self, link: socket.socket, attend: Callable[[bool], None] = lambda idle: None) -> None:
        self.link, self.attend = link, attend
        self._buffer = bytearray()

    def send(self, message: bytes) -> None:
        rest = memoryview(_LENGTH.pack(len(message)) + message)
        while rest:
            try:
                rest = rest[self.link.send(rest) :]
            except TimeoutError:
                self.attend(True)
            except ConnectionError:
                raise EOFError from None
            else:
                self.attend(False)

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
                self.attend(True)
                continue
            except ConnectionError:
                data = b""
            if not data:
                raise EOFError
            self._buffer += data
            self.attend(False)
        data = bytes(self._buffer[:size])
        del self._buffer[:size]
        return data
