"""The parts from which your own method is built. docs/extending.md shows how."""

from agents.annotation import Annotation, Outcome, annotate
from agents.asking import ask, choose
from agents.self_annotator import self_annotate
from agents.workbench import Step, Workbench
from graphs.method import Context, FitState, Method, Runtime, SentenceState, chain
from onoma_core.llm.requests import Message
from onoma_core.llm.tables import Column, Table

__all__ = [
    "Annotation",
    "Column",
    "Context",
    "FitState",
    "Message",
    "Method",
    "Outcome",
    "Runtime",
    "SentenceState",
    "Step",
    "Table",
    "Workbench",
    "annotate",
    "ask",
    "chain",
    "choose",
    "self_annotate",
]
