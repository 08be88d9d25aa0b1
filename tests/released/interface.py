"""The public interface as facts, each a name and a value, and what counts as breaking one."""

import csv
import inspect
import json
import types
import typing

import typer
from pydantic import TypeAdapter

import evgrade
from evgrade.settings import Settings
from tests.released.stored import FAILED, FIRST_JOB
from tests.support.commands import EXAMPLE, write
from tests.support.invented.papers import CITED

# Objects whose keys are the user's or a model's own.
_OPEN_ENDED = ("extra", "votes", "settings")


def breaks(released, current):
    return [
        f"{name}: was {was!r}, " + (f"is {current[name]!r}" if name in current else "is gone")
        for name, was in released.items()
        if name not in current or not _keeps(name, was, current[name])
    ]


def _keeps(name, was, now):
    if name.endswith(" requires"):
        return set(now) <= set(was)
    if name.endswith(" at least"):
        return now is None or (was is not None and now <= was)
    if name.endswith(" at most"):
        return now is None or (was is not None and now >= was)
    if isinstance(was, list):
        return set(was) <= set(now)
    return was == now


def commands():
    from evgrade.cli.main import app

    return dict(_command("evgrade", typer.main.get_command(app)))


def _command(path, command):
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    required = []
    for each in command.params:
        if each.name.endswith("_completion"):  # Typer's own
            continue
        names = [f"argument {arguments.index(each) + 1}"] if each in arguments else each.opts
        required += names if each.required else []
        types_taken = _type_names(typing.get_type_hints(command.callback)[each.name])
        kind = next((kind for kind in ("bool", "int", "float") if kind in types_taken), "text")
        limits = getattr(each, "type", each)  # where they are depends on Typer's version
        for name in [*names, *each.secondary_opts]:
            yield f"{path} {name}", [kind, *["repeated"] * ("list" in types_taken)]
            if not each.required:
                yield f"{path} {name} by default", repr(each.default)
            if kind in ("int", "float"):
                yield f"{path} {name} at least", getattr(limits, "min", None)
                yield f"{path} {name} at most", getattr(limits, "max", None)
    yield f"{path} requires", required
    for name, inner in getattr(command, "commands", {}).items():
        yield from _command(f"{path} {name}", inner)


def settings():
    facts = {"the environment requires": []}
    for name, field in Settings.model_fields.items():
        variable = field.validation_alias or (Settings.model_config["env_prefix"] + name).upper()
        facts[variable] = _type_names(field.annotation)
        if field.is_required():
            facts["the environment requires"].append(variable)
        elif not field.default_factory:
            facts[f"{variable} by default"] = str(field.default)
        if field.annotation in (int, float):
            schema = TypeAdapter(typing.Annotated[field.annotation, *field.metadata]).json_schema()
            facts[f"{variable} at least"] = schema.get("minimum", schema.get("exclusiveMinimum"))
            facts[f"{variable} at most"] = schema.get("maximum")
    return facts


def python():
    from evgrade.learning.stacking import FeatureStackingClassifier

    public = {f"evgrade.{name}": getattr(evgrade, name) for name in evgrade.__all__}
    stacking = "evgrade.learning.stacking.FeatureStackingClassifier"
    public[stacking] = FeatureStackingClassifier
    for method in ("fit", "predict", "predict_proba"):
        public[f"{stacking}.{method}"] = getattr(FeatureStackingClassifier, method)
    facts = {}
    for name, value in public.items():
        if inspect.isclass(value):
            facts[f"{name} is a"] = [base.__name__ for base in value.__mro__ if base in _bases()]
        if not (inspect.isclass(value) and issubclass(value, Exception)):
            facts.update(_signature(name, inspect.signature(value, eval_str=True)))
    return facts


def _bases():
    from sklearn.base import BaseEstimator

    return (Exception, evgrade.EvgradeError, BaseEstimator)


def _signature(path, signature):
    required = []
    for position, each in enumerate(signature.parameters.values()):
        name = f"{path}({each.name})"
        yield f"{name} is given", {
            each.POSITIONAL_ONLY: [f"at {position}"],
            each.POSITIONAL_OR_KEYWORD: [f"at {position}", "by name"],
            each.KEYWORD_ONLY: ["by name"],
            each.VAR_POSITIONAL: [f"from {position}"],
            each.VAR_KEYWORD: ["by any name"],
        }[each.kind]  # fmt: skip
        yield f"{name} takes", _type_names(each.annotation)
        if each.default is not each.empty:
            yield f"{name} by default", repr(each.default)
        elif each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            required.append(each.name)
    yield f"{path} requires", required
    returned = signature.return_annotation
    yield f"{path} returns", _type_names(typing.get_origin(returned) or returned)


def _type_names(annotation):
    """Every type that an annotation names, so that a wider one names them all too."""
    if annotation in (inspect.Signature.empty, typing.Any, None, ...):
        return []
    origin = typing.get_origin(annotation) or annotation
    own = [] if origin in (typing.Union, types.UnionType) else [getattr(origin, "__name__", "")]
    inner = [name for each in typing.get_args(annotation) for name in _type_names(each)]
    return sorted({*own, *inner})


def views(cli):
    columns = cli.sql(
        """SELECT relname, attname, attnum, format_type(atttypid, atttypmod)
        FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
        WHERE relnamespace = 'reporting'::regnamespace AND attnum > 0 ORDER BY 1, 3"""
    )
    return {f"{view}.{name}": f"column {at}, {kind}" for view, name, at, kind in columns}


def outputs(cli):
    """`cli` works on the stored database, which holds one of everything."""
    tagged = cli("tag", EXAMPLE[2]).out
    commands = {
        "results": ("results", FIRST_JOB),
        "review": ("review",),
        "jobs list": ("jobs", "list"),
        "jobs show": ("jobs", "show", FAILED),
        "models list": ("models", "list"),
        "models show": ("models", "show", "mine"),
        "collections list": ("collections", "list"),
        "evaluate": ("evaluate", "--stored", 1),
        "show": ("show", 900000101, 900000103),
        "tag": ("tag", EXAMPLE[2]),
        "tagger evaluate": ("tagger", "evaluate", write("tagged.jsonl", tagged)),
        "studies": ("studies", FIRST_JOB),
        "users list": ("users", "list"),
        "tokens list": ("tokens", "list"),
        "findings list": ("findings", "list"),
        "labels reviewers": ("labels", "reviewers", "pairs"),
        "watch list": ("watch", "list"),
        "watch news": ("watch", "news", "--all"),
        "mirror files": ("mirror", "files"),
        "suggest": ("suggest", "gout", "--offline"),
        "match": ("match", write("references.txt", CITED), "--offline"),
        "grade": ("grade", *EXAMPLE, "--model", "starter"),
    }
    facts = {}
    for name, arguments in commands.items():
        _add_fields(facts, f"{name} jsonl", cli.rows(*arguments))
        flat = cli(*arguments, "--format", "csv").out.removeprefix("\ufeff")
        facts[f"{name} csv"] = next(csv.reader(flat.splitlines()))
    returned = {
        "grade": evgrade.grade([900000101, 900009999], offline=True),
        "results": list(evgrade.results(FIRST_JOB)),
        "wait": evgrade.wait(FIRST_JOB),
        "import_records": evgrade.import_records(EXAMPLE[2]),
    }
    for name, value in returned.items():
        _add_fields(facts, f"evgrade.{name}()", json.loads(json.dumps(value, default=str)))
    return facts


def _add_fields(facts, path, value):
    """Each field's path, with the kinds of value that it was seen to hold."""
    kind = "number" if type(value) in (int, float) else type(value).__name__
    facts[path] = sorted({*facts.get(path, ()), kind} - {"NoneType"})
    if isinstance(value, list):
        for each in value:
            _add_fields(facts, f"{path}[]", each)
    elif isinstance(value, dict) and not path.endswith(_OPEN_ENDED):
        for name, each in value.items():
            _add_fields(facts, f"{path}.{name}", each)
