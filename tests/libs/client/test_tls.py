from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from ibid import AsyncClient
from ibid.errors import Unavailable
from ibid.v1.accounts_pb2 import GetMeRequest
from tests.stack import OWNER_KEY, running


def self_signed(folder):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=ibid")
    loopback = x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))])
    span = (now - timedelta(days=1), now + timedelta(days=1))
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, *span)
    certificate = builder.add_extension(loopback, False).sign(key, hashes.SHA256())
    pem, unprotected = serialization.Encoding.PEM, serialization.NoEncryption()
    (folder / "tls.crt").write_bytes(certificate.public_bytes(pem))
    (folder / "tls.key").write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, unprotected)
    )
    return str(folder / "tls.crt"), str(folder / "tls.key")


async def test_a_tls_server_answers_only_a_client_that_trusts_it(tmp_path):
    certificate, key = self_signed(tmp_path)
    tls = {"IBID_TLS_CERTIFICATE": certificate, "IBID_TLS_KEY": key, "IBID_TLS_CA": certificate}
    async with running(tmp_path, ["accounts"], **tls) as host:
        async with AsyncClient(host.address, OWNER_KEY, tls_ca=certificate) as client:
            assert (await client.accounts.GetMe(GetMeRequest())).id == "owner"
        for address, said in ((host.address, ""), (f"https://{host.address}", "(?i)certificate")):
            async with AsyncClient(address, OWNER_KEY) as client:
                with pytest.raises(Unavailable, match=said or None):
                    await client.accounts.GetMe(GetMeRequest())
