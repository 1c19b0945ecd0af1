"""Run studies from any folder, through the same Kedro session as `kedro run`."""

import os
from pathlib import Path
from typing import Any

import yaml

from konjunktur.errors import UserError, suggestion
from konjunktur.runtime.locations import CONF, project_folder
from konjunktur.sources.files import Files
from konjunktur.study import Study, parse_study
from konjunktur.study.files import changed, read_study_file


def configure_kedro(project: Path) -> Path:
    """Set Kedro up without telemetry, and give the configuration folder in force."""
    os.environ["KEDRO_DISABLE_TELEMETRY"] = "1"
    os.environ.setdefault("KEDRO_LOGGING_CONFIG", str(CONF / "logging.yml"))
    from kedro.framework.project import configure_project

    configure_project("konjunktur")
    in_checkout = (project / "conf/base/catalog.yml").exists() and (
        project / "src/konjunktur"
    ).is_dir()
    return project / "conf" if in_checkout else CONF


def named_settings(env: str | None) -> dict[str, Any]:
    """The bundled studies, and those in the project's conf/base."""
    conf = configure_kedro(project := project_folder())
    from kedro.framework.project import settings

    if env and not (conf / env).is_dir():
        raise UserError(f"There is no environment '{env}'. {suggestion(env, ['local', 'live'])}")
    studies = dict(
        settings.CONFIG_LOADER_CLASS(conf, env, **settings.CONFIG_LOADER_ARGS)["parameters"]
    )
    for path in sorted(project.glob("conf/base/study*.yml")) if conf.parent != project else ():
        studies |= read_study_file(path)
    return studies


def chosen_studies(
    study: str | None, changes: dict[str, str], out: Path | None, env: str | None
) -> dict[str, Study]:
    if study and Path(study).is_file():
        chosen = read_study_file(Path(study))
    else:
        known = named_settings(env)
        if study and study not in known:
            raise UserError(f"'{study}' is neither a study nor a file. {suggestion(study, known)}")
        names = [study] if study else [name for name in known if known[name].get("by_default")]
        chosen = {name: known[name] for name in sorted(names)}
    studies = {}
    for name, settings in chosen.items():
        for key, text in changes.items():
            settings = changed(settings, key, setting_value(text))
        if out:
            settings = changed(settings, "report.out", str(out / name if len(chosen) > 1 else out))
        studies[str(name)] = parse_study(str(name), settings)
    return studies


def setting_value(text: str) -> Any:
    if text.isdecimal():  # YAML would read 010 as octal. A setting that is a number converts it.
        return text
    try:
        return yaml.safe_load(text)
    except yaml.YAMLError:  # Such as the unit %, which is plain text.
        return text


def open_session(project: Path, env: str | None) -> Any:
    conf = configure_kedro(project)
    from konjunktur.project.session import StudySession

    return StudySession.create(project, save_on_close=False, env=env, conf_source=str(conf))


def run_studies(studies: dict[str, Study], env: str | None, files: Files | None = None) -> None:
    """`files` holds what has been read already."""
    with open_session(project_folder(), env).with_studies(studies, files or Files()) as session:
        session.run(pipeline_names=list(studies))
