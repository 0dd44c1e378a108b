"""Choices that look random, and that adding data does not change."""

import hashlib


def lot(name: str, seed: int, purpose: str) -> float:
    """A number from 0 to 1."""
    return int.from_bytes(hashlib.sha256(f"{seed}/{purpose}/{name}".encode()).digest()[:8]) / 2**64
