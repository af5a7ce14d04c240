"""A finished run as Python, or as a command, that gives the same result."""

import json
import re
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from workbench.engine.plugins.parameters import values_text
from workbench.engine.recipes.prepared import StepSpec
from workbench.engine.running.spec import RunSpec, Tuning
from workbench.engine.sharing.run_result import RunResult
from workbench.errors import WorkbenchError, listed
from workbench.evaluation.decisions import Decision
from workbench.evaluation.validation import Validation

_WIDTH = 88
_FLAGS = {"steps": "--step", "tune": "--tune", "decision": "--decision", "edits": "--edit"}
_PLAIN_VALUE = re.compile(r"(?!null$)[^\s;{]([^;\r\n]*[^\s;])?")
_PLAIN_ITEM = re.compile(r'[^\s,;"]([^,;"\r\n]*[^\s,;"])?')


class _Made(NamedTuple):
    """What ``wb.function(kind, **options)`` makes."""

    function: str
    kind: str
    options: dict[str, Any]

    def __repr__(self) -> str:
        return _call(self.function, [repr(self.kind)], self.options)


def as_python(run: RunResult) -> str:
    path, reading = _source(run)
    options, technique = _options(run), repr(run.spec.technique)
    lines = ["import workbench as wb", "", f"data = {_call('load', [repr(path)], reading)}"]
    if (layout := _layout(run)) is not None:
        if steps := options.pop("steps", None):
            lines.append(f"data = {_call('prepare', ['data', repr(steps)], {})}")
        lines.append(f"data = {_call('load_baskets', ['data'], layout)}")
    lines += [
        "options = dict(",
        *(f"    {name}={value!r}," for name, value in options.items()),
        ")",
    ]
    lines.append(f"model = wb.fit({technique}, data, **options)")
    lines += [f"result = wb.evaluate({technique}, data, **options)", "print(result.headline)"]
    return "\n".join([*lines, ""])


def as_command(run: RunResult) -> str:
    """For a POSIX shell, or on Windows for PowerShell."""
    path, reading = _source(run)
    words = ["workbench", "evaluate" if run.goal == "predict" else "fit", path]
    words += ["-t", run.spec.technique]
    for name, value in reading.items():
        if name in ("kinds", "roles"):
            words += [f"--{name[:-1]}={column}={own}" for column, own in value.items()]
        else:
            is_flag = name in ("target", "weights")
            words.append(f"--{name}={value}" if is_flag else f"--read={name}={_text(value)}")
    for name, value in ((_layout(run) or {}) | _options(run)).items():
        if name in run.spec.params:
            words += ["--set", f"{name}={_text(value)}"]
        elif name in _FLAGS:
            made = value if isinstance(value, list) else [value]
            words += [word for own in made for word in (_FLAGS[name], _spec(own))]
            words += ["--edit", "none"] * (not made)
        else:
            words.append(f"--{name.replace('_', '-')}" + f"={value}" * (value is not True))
    return " ".join(map(_quoted, words))


def _source(run: RunResult) -> tuple[str, dict[str, Any]]:
    """The file, and the options of ``load`` that give the run's table."""
    data = run.data.as_read
    origin = data.origin
    save = "Save the data with File > Save data as…, open that file, and run again."
    if origin is None or Path(origin.path).is_relative_to(Path(data.files[0]).parent):
        raise WorkbenchError(f"This run's data is in no file that a program could read. {save}")
    if added := [name for name in data.columns if name not in origin.roles]:
        raise WorkbenchError(f"{origin.name} lacks {listed(added)}, which was added here. {save}")
    validation = run.spec.validation
    if validation.method == "test-file" and not Path(validation.test_path).is_file():
        raise WorkbenchError(
            f"This run's test rows, {Path(validation.test_path).name}, are in no file that a "
            "program could read. Choose the test file, and run again."
        )
    is_chosen = run.goal == "predict" or not data.target_is_suggested
    reading = {
        "target": data.target.name if data.target and is_chosen else None,
        "kinds": {name: data.columns[name].kind for name in data.chosen_kinds},
        "roles": {n: r for n, r in data.roles.items() if r not in ("target", origin.roles[n])},
        "weights": data.reading.get("weights"),
        "baskets": data.reading.get("layout") == "lines",
    }
    options = {name: value for name, value in origin.options.items() if value is not None}
    path = str(Path(origin.path).absolute()) if origin.is_file else origin.path
    return path, {name: value for name, value in reading.items() if value} | options


def _layout(run: RunResult) -> dict[str, Any] | None:
    if (layout := run.spec.layout) is None or run.goal != "associate":
        return None
    columns = {"order": layout.order, "item": layout.item} if layout.name == "pairs" else {}
    return {"layout": layout.name, **columns}


def _options(run: RunResult) -> dict[str, Any]:
    spec: RunSpec = run.spec
    edits = [
        _Made(
            "edit", own.kind, {k: v for k, v in vars(own).items() if k != "kind" and v is not None}
        )
        for own in spec.edits or []
    ]
    is_of_classes = run.task == "classification"
    options = {
        "steps": list(map(_step, run.data.recipe)) or None,
        "tune": spec.tuning and _tuning(spec.tuning),
        "decision": spec.decision and _decision(spec.decision),
        "edits": None if spec.edits is None else edits,
        "positive": spec.positive if is_of_classes else None,
        **dict(_validation(spec.validation) if run.goal == "predict" else ()),
        "seed": spec.seed,
    }
    return spec.params | {name: value for name, value in options.items() if value is not None}


def _step(spec: StepSpec) -> _Made:
    columns = {name: own for name, own in (("roles", spec.roles), ("kinds", spec.kinds)) if own}
    return _Made("step", spec.id, spec.params | columns)


def _tuning(tuning: Tuning) -> _Made:
    usual, own = Tuning(), {"metric": "metric", "inner_folds": "folds", "most": "trials"}
    chosen = {
        name: getattr(tuning, f)
        for name, f in own.items()
        if getattr(tuning, f) != getattr(usual, f)
    }
    return _Made("tuning", tuning.method, chosen | tuning.ranges)


def _decision(decision: Decision) -> _Made:
    costs = {(actual, predicted): cost for actual, predicted, cost in decision.costs}
    options: dict[str, dict[str, Any]] = {
        "threshold": {"at": decision.value},
        "recall": {decision.floor_of: decision.value},
        "cost": {"costs": costs if decision.matrix is None else decision.matrix.tolist()},
        "top": {"rows": int(decision.value)},
    }
    return _Made("decision", decision.kind, options.get(decision.kind, {}))


def _validation(validation: Validation) -> Iterator[tuple[str, Any]]:
    method = validation.method
    if method in ("cv", "groups", "time"):
        yield "folds", validation.folds
    if method == "cv" and validation.repeats > 1:
        yield "repeats", validation.repeats
    if validation.independent and method in ("cv", "test-file"):
        yield "independent", True
    others = {
        "groups": ("group", validation.column),
        "time": ("time", validation.column),
        "leave-one-out": ("leave_one_out", True),
        "bootstrap": ("bootstrap", validation.samples),
        "split": ("split", validation.train_share),
        "test-file": ("test", validation.test_path),
        "training": ("on_training", True),
    }
    yield from [others[method]] if method in others else []


def _call(function: str, arguments: list[str], options: dict[str, Any]) -> str:
    parts = [*arguments, *(f"{name}={value!r}" for name, value in options.items())]
    if function != "load" or len(", ".join(parts)) < _WIDTH:
        return f"wb.{function}({', '.join(parts)})"
    return "\n    ".join([f"wb.{function}(", *(f"{part}," for part in parts)]) + "\n)"


def _text(value: Any) -> str:
    if isinstance(value, list):
        return ",".join(value) if all(isinstance(own, str) for own in value) else values_text(value)
    return values_text([value])


def _spec(made: _Made) -> str:
    """``KIND; NAME=VALUE`` where that cannot be misread, and JSON otherwise."""
    options = dict(made.options)
    if made.function == "tuning":  # no values stands for the declared ones
        options = {name: "" if value is None else value for name, value in options.items()}
    if all(map(_is_plain, options.values())):
        return "; ".join(
            [made.kind, *(f"{name}={_text(value)}" for name, value in options.items())]
        )
    if isinstance(costs := made.options.get("costs"), dict):
        return json.dumps([made.kind, {"costs": [[*pair, cost] for pair, cost in costs.items()]}])
    return json.dumps([made.kind, made.options], ensure_ascii=False)


def _is_plain(value: Any) -> bool:
    if isinstance(value, list):
        return all(
            isinstance(v, int | float) or (isinstance(v, str) and _PLAIN_ITEM.fullmatch(v))
            for v in value
        )
    return (
        bool(not value or _PLAIN_VALUE.fullmatch(value))
        if isinstance(value, str)
        else not isinstance(value, dict)
    )


def _quoted(word: str) -> str:
    if sys.platform != "win32":
        return shlex.quote(word)
    is_plain = re.fullmatch(r"[\w=./\\:-]+", word)
    return word if is_plain else "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"
