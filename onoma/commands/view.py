from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def command(
    run: Annotated[Path, Argument(help="A run folder.")],
    compare: Annotated[
        Path | None, Option(metavar="RUN", help="Another run on the same text, to see what changed.")
    ] = None,
    gold: Annotated[
        Path | None, Option(metavar="FILE", help="The right entities, as JSONL or CoNLL, to see the errors.")
    ] = None,
    export: Annotated[
        Path | None, Option(metavar="PAGE.html", help="Write one read-only file to share, and serve nothing.")
    ] = None,
    traces: Annotated[bool, Option(help="Whether --export includes the prompts and answers.")] = True,
    port: Annotated[int, Option(min=0, max=65535, help="The port on 127.0.0.1. 0 takes a free one.")] = 0,
    browser: Annotated[bool, Option(help="Whether to open the page in a browser.")] = True,
) -> None:
    """See a run's entities and why the agents chose them, and correct them, in a web page.

    Example: onoma view my-run
    """
    import gc
    import webbrowser
    from contextlib import suppress
    from threading import Thread

    from onoma.viewer.workspace import Workspace, open_gold

    # A large run is millions of objects that all stay, and looking for garbage among them doubles the wait.
    gc.set_threshold(200_000)
    workspace = Workspace(run, compare, open_gold(gold) if gold else None)
    if export:
        from onoma.viewer.single_file import write_page

        write_page(workspace, export, traces=traces)
        print(f"Wrote {export} ({export.stat().st_size / 1e6:.1f} MB).")
        return
    from onoma.viewer.server import listen, make_server

    with listen(port) as listener, suppress(KeyboardInterrupt):
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        print(f"The viewer is at {address} (Ctrl+C stops it)", flush=True)
        if browser:
            # A browser in the terminal does not return until it is closed.
            Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        make_server(workspace).run([listener])
