"""The command line in a process that sends itself a signal. It is forked, so it starts at once."""

import itertools
import multiprocessing
import os
import pkgutil
import signal
from unittest import mock

from onoma.cli import main

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    ["onoma.cli", "onoma.extracting", "onoma.terminal", "graphs.cascade", "onoma_core.llm.endpoint", "pytest"]
)


def start(arguments, stage=None, signal_number=None):
    """`stage` names a function, and the call of it before which the signal comes."""
    process = _FORKS.Process(target=_run, args=(arguments, dict(os.environ), stage, signal_number))
    process.start()
    return process


def exit_status(process):
    process.join(120)
    return process.exitcode


def _run(arguments, environment, stage, signal_number):
    os.environ.update(environment)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if stage:
        name, fatal_call = stage
        original, calls = pkgutil.resolve_name(name), itertools.count(1)

        def signalling(*args, **kwargs):
            if next(calls) == fatal_call:
                os.kill(os.getpid(), signal_number)
            return original(*args, **kwargs)

        mock.patch(name, signalling).start()
    main(arguments)
