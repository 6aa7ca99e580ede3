"""Runs a sweep's trials into one folder, and analyses them together."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from evals.analysis import Analysis, Row, System
from evals.evaluation import Evaluation, Trial
from evals.published import published_figure
from evals.report import file_name, write_report
from evals.sweep_plan import Sweep
from graphs.session import Session
from onoma_core.errors import InputError
from onoma_core.llm.budget import Limits
from onoma_core.llm.cache import digest
from onoma_core.progress import Progress
from onoma_core.runs.folder import DEFAULT_RUNS
from onoma_core.runs.summary import RunSummary

REPORT = "report"


class Comparison(list[Evaluation]):
    """An evaluation per run. `folder` holds the runs, and the tables and plots of `analysis` in report/."""

    def __init__(self, evaluations: Sequence[Evaluation], analysis: Analysis, folder: Path) -> None:
        super().__init__(evaluations)
        self.analysis, self.folder = analysis, folder


async def run_sweep(sweep: Sweep) -> Comparison:
    """The spending limits hold for all the runs together."""
    trials = sweep.trials()
    root = sweep.sessions[0].out or _default_folder(sweep, trials)
    folders = _folders(sweep, [trial for trial, _ in trials])
    evaluations: list[Evaluation] = []
    rows: dict[System, Row] = {}
    for number, ((trial, session), folder) in enumerate(zip(trials, folders, strict=True), 1):
        limits = _left(session.limits, [evaluation.summary for evaluation in evaluations])
        progress = _headed(session.progress, f"{number}/{len(trials)} {folder}: " * (len(trials) > 1))
        evaluation, scored = await trial.run(
            replace(session, out=root / folder, limits=limits, progress=progress)
        )
        evaluations.append(evaluation)
        figure = published_figure(trial.dataset.name, trial.method, trial.settings, session.backend.model)
        row = Row(trial.system, [], figure if sweep.split == "test" else None)
        rows.setdefault(trial.system, row).runs.append(scored)
    analysis = Analysis.of(rows.values(), sweep.setting)
    write_report(analysis, root / REPORT)
    return Comparison(evaluations, analysis, root)


def _default_folder(sweep: Sweep, trials: Sequence[tuple[Trial, Session]]) -> Path:
    """Named after all that decides the results, so that the same command resumes."""
    runs = [
        (
            session.backend.identity,
            trial.system,
            trial.settings.model_dump(exclude_unset=True),
            repr(list(trial.dataset.labels)),
            [document.text for document in trial.gold],
        )
        for trial, session in trials
    ]
    name = file_name(sweep.datasets[0].name) if len(sweep.datasets) == 1 else "sweep"
    return DEFAULT_RUNS / f"{name}-{digest(runs)[:8]}"


def _folders(sweep: Sweep, trials: Sequence[Trial]) -> list[Path]:
    """A level of folders for each thing that varies."""
    names = [[*t.system[:3], f"{sweep.setting}={t.system.value}", f"seed-{t.seed}"] for t in trials]
    varies = [len(set(level)) > 1 for level in zip(*names, strict=True)]
    varies[-1] = len({trial.system for trial in trials}) < len(trials)
    folders = [Path(*(file_name(n) for n, kept in zip(own, varies, strict=True) if kept)) for own in names]
    if len(set(folders)) < len(folders):
        raise InputError("Two runs of the sweep would share a folder. Give them more distinct names.")
    return folders


def _left(limits: Limits, summaries: Sequence[RunSummary]) -> Limits:
    tokens = sum(s.usage.new_prompt_tokens + s.usage.new_completion_tokens for s in summaries)
    cost = sum(summary.cost or 0 for summary in summaries)
    return replace(
        limits,
        max_tokens=None if limits.max_tokens is None else limits.max_tokens - tokens,
        max_cost=None if limits.max_cost is None else limits.max_cost - cost,
    )


def _headed(progress: Progress, heading: str) -> Progress:
    def start(stage: str, total: int) -> Callable[[], None]:
        return progress(heading + stage, total)

    return start
