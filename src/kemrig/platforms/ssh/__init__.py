"""Linux boards, reached through the system's OpenSSH."""
