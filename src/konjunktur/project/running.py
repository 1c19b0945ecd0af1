"""Run studies from any folder, through the same Kedro session as `kedro run`."""

import os
import re
from pathlib import Path
from typing import Any

from konjunktur.errors import UserError, suggestion
from konjunktur.runtime.locations import CONF, project_folder
from konjunktur.sources.files import Files
from konjunktur.study import Study, parse_study
from konjunktur.study.files import changed, overridden, read_study_file, with_changes

LOCAL_SCHEDULER = re.compile(r"(\w+://)?(localhost|127\.0\.0\.1|\[::1\]):\d+")


def configure_kedro() -> None:
    """Without telemetry. A catalog and a logging file can name any class, so both are those that
    came with this code, never the working folder's."""
    os.environ["KEDRO_DISABLE_TELEMETRY"] = "1"
    os.environ.setdefault("KEDRO_LOGGING_CONFIG", str(CONF / "logging.yml"))
    from kedro.framework.project import configure_project

    configure_project("konjunktur")


def named_settings(env: str | None) -> dict[str, Any]:
    """The bundled studies, and those of the project's conf/base with their overrides."""
    configure_kedro()
    from kedro.framework.project import settings

    from konjunktur.project.config import LIVE, LOCAL

    if env and not (CONF / env).is_dir():
        raise UserError(f"There is no environment '{env}'. {suggestion(env, [LOCAL, LIVE])}")
    loader = settings.CONFIG_LOADER_CLASS(CONF, env, **settings.CONFIG_LOADER_ARGS)
    studies, conf = dict(loader["parameters"]), project_folder() / "conf"
    if conf.resolve() != CONF.resolve():
        for path in sorted(conf.glob("base/study*.yml")):
            studies |= read_study_file(path)
        for layer in [LIVE, LOCAL] if env == LIVE else [env or LOCAL]:
            for path in sorted((conf / layer).glob("study*.yml")):
                studies = overridden(studies, read_study_file(path))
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
        settings = with_changes(settings, changes)
        if out:
            settings = changed(settings, "report.out", str(out / name if len(chosen) > 1 else out))
        studies[str(name)] = parse_study(str(name), settings)
        if "compute.dask" not in changes:
            refuse_remote_scheduler(studies[str(name)].compute.dask)
    return studies


def refuse_remote_scheduler(address: str | None) -> None:
    """A cluster's answers are unpickled, and a study file may be anyone's."""
    if address and not LOCAL_SCHEDULER.fullmatch(address):
        raise UserError(
            f"The study names the Dask scheduler {address}, which would get your data and could "
            f"run code on this machine. If you trust it, add: --set compute.dask={address}"
        )


def open_session(project: Path, env: str | None) -> Any:
    configure_kedro()
    from konjunktur.project.session import StudySession

    return StudySession.in_folder(project, env)


def run_studies(studies: dict[str, Study], env: str | None, files: Files | None = None) -> None:
    """`files` holds what has been read already."""
    with open_session(project_folder(), env).with_studies(studies, files or Files()) as session:
        from konjunktur.project.runner import ReusingRunner

        session.run(pipeline_names=list(studies), runner=ReusingRunner())
