"""Addresses and the certificate. Dask runs whatever it is sent, so these are all that guard it."""

import datetime
import ipaddress
import os
import socket
import ssl
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import platformdirs

from kibitz.rules.errors import InputError

PORT = 8786

_REACH_SECONDS = 4.0
_LIFE = datetime.timedelta(days=3650)


def require_dask() -> None:
    """Name the extra that is missing."""
    if not (find_spec("distributed") and find_spec("cryptography")):
        raise InputError(
            'A cluster needs an extra. In your copy of Kibitz, run: pip install ".[cluster]"'
        )


def certificate_path(given: str | None = None) -> Path:
    """Where the certificate is, or should go. By default that is outside any project."""
    named = given or os.environ.get("KIBITZ_CERTIFICATE")
    return Path(named or platformdirs.user_config_path("kibitz") / "cluster.pem").expanduser()


def make_certificate(path: Path) -> None:
    """Write a key and a certificate that it signs. Each end of a connection must hold both."""
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec

    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "Kibitz cluster")])
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - datetime.timedelta(days=2))  # clocks differ
        .not_valid_after(now + _LIFE)
        .add_extension(x509.BasicConstraints(ca=True, path_length=0), critical=True)
        .sign(key, hashes.SHA256())
    )
    pem, form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    text = certificate.public_bytes(pem) + key.private_bytes(
        pem, form, serialization.NoEncryption()
    )
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600, exist_ok=False)
        path.write_bytes(text)
    except OSError as error:
        raise InputError(f"Cannot write the certificate {path}: {error.strerror}.") from None


def security_of(certificate: Path) -> Any:
    """Dask's settings for requiring the certificate at both ends."""
    from distributed import Security

    _context(certificate)
    files = {f"tls_{role}_cert": str(certificate) for role in ("client", "scheduler", "worker")}
    return Security(require_encryption=True, tls_ca_file=str(certificate), **files)  # type: ignore[no-untyped-call]


def number_of(host: str) -> str:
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


class Door:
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
        self.own_host = self._knock(host, port)
        """This computer's address on the way there."""

    @property
    def security(self) -> Any:
        """For Dask."""
        return self._certificate and security_of(self._certificate)

    def _knock(self, host: str, port: int) -> str:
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
            link = _context(self._certificate).wrap_socket(link) if self._certificate else link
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
            return url.scheme, number_of(url.hostname), url.port or PORT
    except ValueError:
        pass
    raise InputError("A scheduler's address is HOST or HOST:PORT, as `kibitz scheduler` prints it.")


def _context(certificate: Path) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False  # the one certificate is every computer's
    try:
        context.load_verify_locations(certificate)
        context.load_cert_chain(certificate)
    except OSError as error:
        cause = "it is damaged" if isinstance(error, ssl.SSLError) else error.strerror
        raise InputError(
            f"Cannot use the cluster's certificate {certificate}: {cause}. Copy it from the "
            "scheduler's computer, or name it in KIBITZ_CERTIFICATE."
        ) from None
    return context
