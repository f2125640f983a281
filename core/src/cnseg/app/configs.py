"""Any command from a file: a TOML config, or the `run.json` of an earlier run."""

import logging
import tomllib
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from cnseg.app.jobs import COMMANDS, job_type
from cnseg.engine.job import Display, Job
from cnseg.engine.provenance import Provenance
from cnseg.engine.registry import installed, why_unavailable
from cnseg.files.result_folder import finish_killed_run, is_for_repeats
from cnseg.files.run_record import checksum, damaged, is_as_written, read_record, relocated
from cnseg.harness.rows import KIND_OF_KEY
from cnseg.model.errors import CnsegError, listed, suggestion
from cnseg.model.settings import validated

Config = str | PathLike[str] | Mapping[str, Any]

logger = logging.getLogger(__name__)


def run(config: Config, output: str | PathLike[str] | None = None, **settings: Any) -> Any:
    """Run a config, and return what the library's call for its command would.

    `config` is a TOML file, a `run.json` or its folder, or a mapping. `output` and `settings`,
    such as `jobs`, replace its own.
    """
    return load(config, output, **settings).run(Display())


def load(config: Config, output: str | PathLike[str] | None = None, **replaced: Any) -> Job:
    """The validated job. Relative paths in a file are read from that file's folder."""
    if output is not None:
        replaced["output"] = Path(output).expanduser().absolute()
    if isinstance(config, Mapping):
        return _job({**config, **replaced}, Path())
    path = Path(config)
    finish_killed_run(path if path.is_dir() else path.parent)
    if not path.exists():
        raise CnsegError(f"{path}: no such file")
    record = read_record(path) if path.is_dir() or path.suffix.lower() == ".json" else None
    folder = path if path.is_dir() else path.parent
    as_recorded = {**record["config"], **replaced} if record else {}
    record = record and relocated(record, folder)
    settings = record["config"] if record else _read_toml(path)
    if record:
        settings.pop("cluster", None)  # by now that address is nobody's, or another's
        if not settings.keys() & {"inputs", "suite", "truth"}:
            raise CnsegError(f"{path} names no input, as it was saved from Python in format 1")
        for name in record.get("unregistered", ()):
            raise CnsegError(f"{path} was made with {name}, which no plugin provides")
        for name in filter(is_for_repeats, record["files"]):
            if not ((folder / name).is_file() and is_as_written(folder, name, record)):
                raise damaged(folder / name)
    if record and all((folder / name).exists() for name in record["files"]):
        settings["output"] = folder.absolute()  # a result that was moved is repeated where it is
    if record:
        _tell_changes(record, path, in_place=output is None)
    try:
        job = _job(settings | replaced, folder)
    except CnsegError as error:
        raise CnsegError(f"{path}: {error}") from None
    if record:
        job.repeating(record, as_recorded, path)
    return job


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise CnsegError(f"{path} is not valid TOML: {error}") from None


def _job(settings: dict[str, Any], folder: Path) -> Job:
    command = settings.pop("command", None)
    if command is None:
        raise CnsegError(f"'command' is required. Choose from: {', '.join(COMMANDS)}.")
    if str(command) not in COMMANDS:
        raise CnsegError(f"'command' cannot be {command!r}. {suggestion(str(command), COMMANDS)}")
    return validated(job_type(command), settings, {"folder": folder.absolute()})


def _tell_changes(record: Mapping[str, Any], path: Path, in_place: bool) -> None:
    """A repeat that may give other numbers says so, and does not replace the earlier result."""
    inputs, versions = record.get("inputs", {}), record.get("versions", {})
    changes = _changes_of_code(record.get("code", {}), path)
    for name, recorded in inputs.items():
        if not Path(name).is_file():
            raise CnsegError(f"{path}: the input {name} is gone")
        if checksum(Path(name)) != recorded:
            changes.append(f"{name} has changed")
    now = installed().versions()
    for name, version in versions.items():
        if now.get(name) != version:
            changes.append(f"{name} was {version} and is {now.get(name, 'not installed')}")
    if changes and in_place:
        raise CnsegError(
            f"{path}: {'; '.join(changes)}. The numbers may differ, so repeat it into another "
            "folder, with -o"
        )
    for change in changes:
        logger.warning("since the recorded run, %s; the numbers may differ", change)


def _changes_of_code(recorded: Mapping[str, Any], path: Path) -> list[str]:
    provenance, changes = Provenance(), dict[str, None]()
    edited: dict[str, list[str]] = {}
    for label, then in recorded.items():
        kind, _, name = label.partition(" ")
        if "distribution" not in then:
            raise CnsegError(f"{path} was made with the {kind} '{name}', which no plugin provides")
        if not (entry := installed().entries.get((kind, name))):
            raise CnsegError(
                f"{path} needs the {kind} '{name}'. Install {then['distribution']} "
                f"{then['version']}, which provided it"
            )
        if reason := why_unavailable(entry.method):
            raise CnsegError(f"{path} needs the {kind} '{name}', which cannot run here: {reason}")
        now = provenance.of(entry.method)
        if now["checksum"] != then["checksum"]:
            edited.setdefault(entry.distribution, []).append(name)
        for tool, version in then["uses"].items():
            if (present := now["uses"].get(tool, "not used")) != version:
                changes[f"{tool} was {version} and is {present}"] = None
    sources = (f"the code of {listed(own, 3)} ({home}) has changed" for home, own in edited.items())
    return [*sources, *changes]


def schema(command: str | None = None) -> dict[str, Any]:
    """A JSON schema of the configs for one command or for all, with the installed methods."""
    if command is not None and command not in COMMANDS:
        raise CnsegError(f"no config runs '{command}'. {suggestion(command, COMMANDS)}")
    commands = [command] if command else list(COMMANDS)
    definitions: dict[str, Any] = {}
    cases = []
    for name in commands:
        case = job_type(name).model_json_schema()
        definitions |= case.pop("$defs", {})
        properties = case["properties"]
        for key, described in properties.items():
            properties[key] = _as_configs_write_it(key, described, definitions)
        properties["command"] = {"const": name}
        cases.append({"if": {"properties": {"command": {"const": name}}}, "then": case})
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "cnseg config",
        "type": "object",
        "required": ["command"],
        "properties": {"command": {"enum": commands, "description": "The command to run."}},
        "allOf": cases,
        "$defs": definitions,
    }


def _as_configs_write_it(key: str, described: dict[str, Any], definitions: dict[str, Any]) -> Any:
    """Pydantic knows neither that one item may stand for a list, nor a method's keys."""
    item = described.get("items", described)
    if key in KIND_OF_KEY and any(o.get("type") == "object" for o in item.get("anyOf", ())):
        base = KIND_OF_KEY[key]
        tables = [_method_table(installed().find(base, name)) for name in installed().names(base)]
        definitions[base.kind] = {"anyOf": [{"type": "string"}, *tables]}
        item.clear()
        item["$ref"] = f"#/$defs/{base.kind}"
    if "items" in described:
        return {"anyOf": [item, described], "description": described.get("description", "")}
    return described


def _method_table(method: Any) -> dict[str, Any]:
    table: dict[str, Any] = method.model_json_schema()
    for key, parameter in table["properties"].items():
        forms = [parameter, {"type": "array", "items": parameter}]  # a value, or a sweep
        lists = [form for form in parameter.get("anyOf", [parameter]) if "items" in form]
        forms += [form["items"] for form in lists]
        table["properties"][key] = {"anyOf": forms, "description": parameter.get("description", "")}
    table["properties"]["name"] = {"const": method.name}
    return table | {"required": ["name", *table.get("required", ())]}
