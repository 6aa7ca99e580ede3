"""`discover`: the entity types of a corpus."""

from typing import Unpack

from graphs.discovery_runner import Discovery, run_discovery
from graphs.registry import DEFAULT_DISCOVERY_METHOD
from onoma.options import Options, given_settings, open_session
from onoma.sources import Inputs, as_source
from onoma_core.concurrency import run_blocking
from onoma_core.errors import InputError
from onoma_core.formats.labels_file import LabelSpec, load_labels
from onoma_core.labels import LabelSet
from onoma_core.settings import make_settings


def discover(
    inputs: Inputs,
    labels: LabelSpec | None = None,
    *,
    method: str = DEFAULT_DISCOVERY_METHOD,
    given_spans: bool = False,
    clusters: int | None = None,
    **options: Unpack[Options],
) -> Discovery:
    """Find and name the types in texts or files, beside the known `labels`, like `onoma discover`."""
    settings = make_settings(**{"given_spans": given_spans, "clusters": clusters} | given_settings(options))
    known = LabelSet(()) if labels is None else load_labels(labels)
    if options.get("ray"):
        raise InputError("Discovery reads a sample, on one machine. Leave out ray.")
    source = as_source(inputs, gold=settings.given_spans, text_column=options.get("text_column"))
    return run_blocking(run_discovery(method, source, known, settings, open_session(options)))
