from collections import Counter
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from onoma.commands.shared import CacheFolder

app = Typer(help="Inspect the cache of model calls, or move it to another machine.", no_args_is_help=True)


@app.command()
def stats(cache: CacheFolder = None) -> None:
    """Show where the cache is and what it holds.

    Example: onoma cache stats
    """
    from onoma_core.llm.cache import Cache

    with Cache(cache) as store:
        kinds = Counter(key.partition(":")[0] for key in store)
        print(f"{store.folder}: {kinds.total():,} entries, {store.bytes_on_disk / 1e6:.1f} MB")
    for kind, count in kinds.most_common():
        print(f"  {kind}: {count:,}")


@app.command()
def export(
    file: Annotated[Path, Argument(help="The JSONL file to write.")],
    run: Annotated[Path | None, Option(help="Only the calls of this run. [default: the whole cache]")] = None,
    cache: CacheFolder = None,
) -> None:
    """Write cached calls to a file.

    Example: onoma cache export calls.jsonl --run run
    """
    from onoma_core.llm.cache import Cache
    from onoma_core.llm.cache_transfer import export_cache
    from onoma_core.runs.folder import read_cache_keys

    with Cache(cache) as store:
        print(
            f"Wrote {export_cache(store, file, read_cache_keys(run) if run else None):,} entries to {file}."
        )


@app.command("import")
def import_(
    file: Annotated[Path, Argument(help="A file written by `onoma cache export`.")], cache: CacheFolder = None
) -> None:
    """Add a file's calls to the cache.

    Example: onoma cache import calls.jsonl
    """
    from onoma_core.llm.cache import Cache
    from onoma_core.llm.cache_transfer import import_cache

    with Cache(cache) as store:
        added, clashed = import_cache(store, file)
    print(f"Added {added:,} entries to {store.folder}.")
    if clashed:
        print(
            f"For {clashed:,} others the cache already holds another value, and keeps it. "
            "To replay the exported run exactly, import into an empty folder with --cache."
        )
