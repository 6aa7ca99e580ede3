"""A method's graphs as a Mermaid flowchart, read from the compiled graphs themselves."""

from typing import Any

import regex
from langgraph.graph import END, START

from graphs.discovery import DiscoveryMethod
from graphs.registry import DISCOVERY_METHODS, METHODS, load_method

_PAGE_OPENING = """# The methods' graphs

`onoma graph --page` writes this page from the graphs that run, and `onoma graph METHOD` draws any one, your
own too. A dotted arrow depends on the settings or on the sentence.
"""


def mermaid(name: str) -> str:
    method = load_method(name, METHODS | DISCOVERY_METHODS)
    if isinstance(method, DiscoveryMethod):
        stages = [("corpus", "Once, on a sample", method.graph)]
    else:
        stages = [
            ("fit", "Once, on a sample", method.fit_graph),
            ("each", "For each sentence", method.sentence_graph),
        ]
    lines = ["flowchart TB"]
    for stage, title, graph in stages:
        if graph is not None:
            lines += [f'  subgraph {stage} ["{title}"]', "    direction LR", *_edges(stage, graph), "  end"]
    if len(stages) > 1 and method.fit_graph is not None:
        lines.append("  fit --> each")
    return "\n".join(lines)


def graphs_page() -> str:
    drawings = (f"## {name}\n\n```mermaid\n{mermaid(name)}\n```\n" for name in METHODS | DISCOVERY_METHODS)
    return "\n".join([_PAGE_OPENING, *drawings])


def _edges(stage: str, graph: Any) -> list[str]:
    drawn = graph.get_graph()
    ids = {name: f"{stage}{number}" for number, name in enumerate(drawn.nodes)}
    ends = {START: "([start])", END: "([done])"}
    shapes = {
        name: ends.get(name) or '["{}"]'.format(regex.sub(r"[\W_]+", " ", name).strip()) for name in ids
    }
    arrows = [f"{ids[e.source]} {'-.->' if e.conditional else '-->'} {ids[e.target]}" for e in drawn.edges]
    return [f"    {line}" for line in (*(ids[name] + shape for name, shape in shapes.items()), *arrows)]
