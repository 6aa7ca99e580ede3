from typing import Annotated

from typer import Argument, Option

from onoma_core.errors import InputError


def command(
    method: Annotated[str | None, Argument(help="A method of Onoma's, or your own.")] = None,
    page: Annotated[bool, Option("--page", help="A Markdown page with all of Onoma's methods.")] = False,
) -> None:
    """Print a method's graphs as a Mermaid flowchart.

    Example: onoma graph cmas
    """
    if bool(method) == page:
        raise InputError("Name one method, or give --page for all of them.")
    from graphs.drawing import graphs_page, mermaid

    print(mermaid(method) if method else graphs_page().rstrip())
