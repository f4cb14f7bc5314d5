"""Our sntrup761 exchanges keys with a real sshd.

The server signs a hash that covers its own view of the shared secret. So its signature verifies
only if our decapsulation gave the secret that its encapsulation did.
"""

import base64
import hashlib
import socket
import struct

import pytest
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric import ed25519, x25519
from sshd import needs_sshd, sshd
from support import ROOT

from kemrig.building.build import build
from kemrig.core.workspace import Workspace
from kemrig.plan import Selection, planned
from kemrig.runner.calls import Case, call
from kemrig.runner.protocol import Runner

pytestmark = needs_sshd

METHOD = b"sntrup761x25519-sha512@openssh.com"
VERSION = b"SSH-2.0-kemrig"
KEXINIT, KEX_ECDH_INIT, KEX_ECDH_REPLY = 20, 30, 31
X25519_BYTES = 32


def strings(*values):
    return b"".join(struct.pack(">I", len(value)) + value for value in values)


def split_strings(data):
    while data:
        end = 4 + int.from_bytes(data[:4], "big")
        yield data[4:end]
        data = data[end:]


def send(stream, payload):
    padding = 4 + (-len(payload) - 9) % 8
    stream.write(strings(bytes([padding]) + payload + bytes(padding)))
    stream.flush()


def receive(stream, kind):
    packet = stream.read(int.from_bytes(stream.read(4), "big"))
    assert packet[1] == kind, packet
    return packet[1 : -packet[0]]


def exchange(server, runner, seed, spoil=lambda secret: secret):
    """Raises InvalidSignature unless both sides have the same secret."""
    keypair, _, dec = runner.operations
    (keys,) = call(runner, [Case(keypair, "for ssh", seed=seed)])
    curve_key = x25519.X25519PrivateKey.generate()
    our_share = keys["pk"] + curve_key.public_key().public_bytes_raw()
    each_way = [name for name in (b"aes128-ctr", b"hmac-sha2-256", b"none", b"") for _ in range(2)]
    our_offer = bytes([KEXINIT, *range(16)]) + strings(METHOD, b"ssh-ed25519", *each_way) + bytes(5)

    with socket.create_connection(("127.0.0.1", server.port), timeout=60) as connection:
        stream = connection.makefile("rwb")
        stream.write(VERSION + b"\r\n")
        send(stream, our_offer)
        their_version = stream.readline().rstrip(b"\r\n")
        their_offer = receive(stream, KEXINIT)
        send(stream, bytes([KEX_ECDH_INIT]) + strings(our_share))
        host_key, their_share, signature = split_strings(receive(stream, KEX_ECDH_REPLY)[1:])
        stream.close()

    assert host_key == base64.b64decode(server.host_key.split()[1])
    ct, their_point = their_share[:-X25519_BYTES], their_share[-X25519_BYTES:]
    (opened,) = call(runner, [Case(dec, "for ssh", {"ct": ct, "sk": keys["sk"]})])
    curve_secret = curve_key.exchange(x25519.X25519PublicKey.from_public_bytes(their_point))
    secret = hashlib.sha512(spoil(opened["ss"]) + curve_secret).digest()
    transcript = strings(
        VERSION, their_version, our_offer, their_offer, host_key, our_share, their_share, secret
    )
    (_, public), (_, signed) = split_strings(host_key), split_strings(signature)
    verifier = ed25519.Ed25519PublicKey.from_public_bytes(public)
    verifier.verify(signed, hashlib.sha512(transcript).digest())


@pytest.mark.parametrize("variant", ["ref", "neon-truncated-rader"])
def test_key_exchange(tmp_path, variant):
    selection = Selection(["sntrup761"], variants=[variant], platforms=["emu-a72"])
    with planned(Workspace(ROOT), selection) as plan, sshd(tmp_path) as server:
        (cell,) = plan.cells
        image = build(cell.variant, cell.config, cell.platform)
        runner = Runner(cell.platform, image, timeout=120)
        for seed in range(3):
            exchange(server, runner, seed)
        with pytest.raises(InvalidSignature):
            exchange(server, runner, 3, spoil=lambda ss: bytes([ss[0] ^ 1]) + ss[1:])
