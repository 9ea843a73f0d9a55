"""Join tables, build training sets and train on them: here, or on a Tenon cluster."""

from ._calls import Calls
from ._jobs import LocalJobs, Model
from ._journal import EpochReport
from .block import Block
from .client import Client
from .errors import DigestError, TenonError, TenonWarning
from .feed import Feed
from .reader import Reader
from .result import Result

_here = Calls(LocalJobs())
join = _here.join
build = _here.build
train = _here.train
score = _here.score

__all__ = [
    "Block",
    "Client",
    "DigestError",
    "EpochReport",
    "Feed",
    "Model",
    "Reader",
    "Result",
    "TenonError",
    "TenonWarning",
    "build",
    "join",
    "score",
    "train",
]
