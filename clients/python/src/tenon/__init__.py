"""Submit Tenon jobs, and read their blocks into a trainer."""

from ._journal import EpochReport
from .block import Block
from .client import Client
from .errors import DigestError, TenonError, TenonWarning
from .feed import Feed
from .reader import Reader

__all__ = [
    "Block",
    "Client",
    "DigestError",
    "EpochReport",
    "Feed",
    "Reader",
    "TenonError",
    "TenonWarning",
]
