"""What a listing needs to train on several processes."""

from tlbook.lessons.cluster.addresses import JOBS
from tlbook.lessons.cluster.epochs import WorkerEpochs
from tlbook.lessons.cluster.processes import join, serve, stop
from tlbook.lessons.cluster.resuming import end_training, resume
from tlbook.lessons.cluster.session import open_session, prepare_variables

__all__ = [
    "JOBS",
    "WorkerEpochs",
    "end_training",
    "join",
    "open_session",
    "prepare_variables",
    "resume",
    "serve",
    "stop",
]
