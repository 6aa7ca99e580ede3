"""Times every command and its Python twin, on a small input and on one ten times as large."""

import sys
from pathlib import Path

from evals.speed_trials import LABELS, ONOMA, Bench, measure, print_header, print_row

_ASKING = "--base-url {url} --model scripted --cache {new}/cache --out {new}/run"
_OPTIONS = "base_url='{url}', model='scripted', cache='{new}/cache', out='{new}/run'"

# The small input's sentences, the command, and its twin. {made} holds a run on the input; {new} is empty.
_COMMANDS: dict[str, tuple[int, str, str | None]] = {
    "extract --method vanilla": (
        200,
        f"extract {{input}} --labels {LABELS} --method vanilla {_ASKING}",
        f"extract(Path('{{input}}'), '{LABELS}', method='vanilla', {_OPTIONS})",
    ),
    "extract": (
        20,
        f"extract {{input}} --labels {LABELS} {_ASKING}",
        f"extract(Path('{{input}}'), '{LABELS}', {_OPTIONS})",
    ),
    "extract --dry-run": (
        200,
        f"extract {{input}} --labels {LABELS} --dry-run",
        f"estimate(Path('{{input}}'), '{LABELS}')",
    ),
    "eval --method vanilla": (
        200,
        f"eval --dataset {{made}}/run/entities.jsonl --method vanilla --limit {{count}} {_ASKING}",
        f"evaluate('{{made}}/run/entities.jsonl', 'vanilla', limit={{count}}, {_OPTIONS})",
    ),
    "discover": (20, f"discover {{input}} {_ASKING}", f"discover(Path('{{input}}'), {_OPTIONS})"),
    "distill": (
        20,
        "distill {made}/run --out {made}/model --epochs 1",
        "distill(Path('{made}/run'), out='{new}/model', epochs=1)",
    ),
    "tag": (
        20,
        "tag {made}/model {input} --out {new}/run",
        "Tagger('{made}/model').run(Path('{input}'), out='{new}/run')",
    ),
    "score": (
        200,
        "score {made}/run {made}/run/entities.jsonl",
        "score(Path('{made}/run'), Path('{made}/run/entities.jsonl'))",
    ),
    "export --to conll": (
        200,
        "export {made}/run --to conll --out {new}/out.conll",
        "export('{made}/run', 'conll', '{new}/out.conll')",
    ),
    "view --export": (200, "view {made}/run --export {new}/page.html", None),
    "trace": (200, "trace {made}/run {count}", None),
    "cache stats": (200, "cache stats --cache {made}/cache", None),
    "cache export": (200, "cache export {made}/calls.jsonl --cache {made}/cache", None),
    "cache import": (200, "cache import {made}/calls.jsonl --cache {new}", None),
    "graph": (200, "graph cascade", None),
}


def time_commands(bench: Bench) -> None:
    columns = "Command", "Sentences", "Small", "10x", "Python: small", "Python: 10x", "Command at 10x, MB"
    print_header("Every command in CPU seconds, with answers at once", columns)
    bench.server.reset(0)
    made: dict[int, Path] = {}

    def filled(template: str, count: int) -> str:
        if count not in made:
            made[count] = bench.fresh()
            bench.extract(bench.records(count), made[count])
        places = {"input": bench.records(count), "made": made[count], "new": bench.fresh()}
        return template.format(url=bench.server.url, count=count, **places)

    for name, (small, command, twin) in _COMMANDS.items():
        sizes = small, 10 * small
        runs = [measure(*ONOMA, *filled(command, count).split()) for count in sizes]
        program = f"import onoma; from pathlib import Path; onoma.{twin}"
        twins = [measure(sys.executable, "-c", filled(program, n)).cpu_seconds if twin else "" for n in sizes]
        print_row(f"`{name}`", small, *(run.cpu_seconds for run in runs), *twins, round(runs[1].megabytes))
