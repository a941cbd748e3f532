"""Addresses, and the first contact with a scheduler."""

import ipaddress
import socket
from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit

from kibitz.game.errors import InputError
from kibitz.runs.cluster.certificates import certificate_path, security_of, tls_context

_PORT = 8786
_REACH_SECONDS = 4.0


def require_dask() -> None:
    """Name the extra that is missing."""
    if not (find_spec("distributed") and find_spec("cryptography")):
        raise InputError(
            'A cluster needs an extra. In your copy of Kibitz, run: pip install ".[cluster]"'
        )


def ip_address_of(host: str) -> str:
    """A host's IP address. Dask takes a wildcard as a reason to look for a route outside."""
    try:
        found = sorted(socket.getaddrinfo(host, None, type=socket.SOCK_STREAM))[0]  # IPv4 first
    except (OSError, UnicodeError):
        raise InputError(f"There is no computer called '{host}'. Try its IP address.") from None
    if ipaddress.ip_address(number := str(found[4][0])).is_unspecified:
        raise InputError(f"Give one computer's own address, such as 192.168.1.20, not {host}.")
    return number


def address_of(host: str, port: int, scheme: str = "tls") -> str:
    """In Dask's form."""
    return f"{scheme}://[{host}]:{port}" if ":" in host else f"{scheme}://{host}:{port}"


class Scheduler:
    """A scheduler that has just answered, and how to get in."""

    def __init__(self, address: str, certificate: str | None = None) -> None:
        require_dask()
        scheme, host, port = _parts(address)
        self.address = address_of(host, port, scheme)
        self._certificate = certificate_path(certificate) if scheme == "tls" else None
        if not (self._certificate or ipaddress.ip_address(host).is_loopback):
            raise InputError(
                f"{address} has no TLS, so anyone on the network could run code through it. "
                "Start the scheduler with `kibitz scheduler`."
            )
        self.own_host = self._try_to_connect(host, port)
        """This computer's address on the way there."""

    @property
    def security(self) -> Any:
        """For Dask."""
        return self._certificate and security_of(self._certificate)

    def _try_to_connect(self, host: str, port: int) -> str:
        """Dask would keep trying, and then not say what was wrong."""
        try:
            link = socket.create_connection((host, port), _REACH_SECONDS)
        except OSError as error:
            raise InputError(
                f"Cannot reach a scheduler at {self.address}: {error.strerror or error}. Check the "
                "address, and that `kibitz scheduler` runs there with that --host."
            ) from None
        try:
            own = str(link.getsockname()[0])
            link = tls_context(self._certificate).wrap_socket(link) if self._certificate else link
            if link.recv(1):  # a scheduler speaks first, but only to those it lets in
                return own
        except OSError as error:
            if isinstance(error, TimeoutError) or "WRONG_VERSION" in str(error):
                raise InputError(
                    f"What listens at {self.address} does not answer as a scheduler. Check the "
                    "port, and that the address begins with tcp:// only if it has no TLS."
                ) from None
        finally:
            link.close()
        raise InputError(
            f"The scheduler at {self.address} refused the connection. Copy its certificate to "
            f"{self._certificate or certificate_path()}."
        )


def _parts(address: str) -> tuple[str, str, int]:
    try:
        url = urlsplit(address.strip() if "://" in address else f"tls://{address.strip()}")
        if url.hostname and url.scheme in ("tls", "tcp") and not url.username:
            return url.scheme, ip_address_of(url.hostname), url.port or _PORT
    except ValueError:
        pass
    raise InputError("A scheduler's address is HOST or HOST:PORT, as `kibitz scheduler` prints it.")
