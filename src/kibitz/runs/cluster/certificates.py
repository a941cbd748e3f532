"""The cluster's certificate. Dask runs whatever it is sent, so this is all that guards it."""

import datetime
import os
import ssl
from pathlib import Path
from typing import Any

import platformdirs

from kibitz.game.errors import InputError

_LIFE = datetime.timedelta(days=3650)


def certificate_path(given: str | None = None) -> Path:
    """Where the certificate is, or should go. By default that is outside any project."""
    named = given or os.environ.get("KIBITZ_CERTIFICATE")
    usual = platformdirs.user_config_path("kibitz", appauthor=False) / "cluster.pem"
    return Path(named or usual).expanduser()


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

    tls_context(certificate)
    files = {f"tls_{role}_cert": str(certificate) for role in ("client", "scheduler", "worker")}
    return Security(require_encryption=True, tls_ca_file=str(certificate), **files)  # type: ignore[no-untyped-call]


def tls_context(certificate: Path) -> ssl.SSLContext:
    """For connecting with the certificate. It refuses a file that is missing or damaged."""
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
