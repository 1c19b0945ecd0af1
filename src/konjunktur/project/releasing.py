"""Which folder `konjunktur release` means."""

from pathlib import Path

from konjunktur.errors import UserError, listing
from konjunktur.project.naming import default_folder, name_for
from konjunktur.project.running import chosen_studies, named_settings
from konjunktur.runtime.locations import project_folder
from konjunktur.runtime.publishing import own_manifest


def results_folder(study: str | None) -> Path:
    """Of a study, a study file, or a file that was forecast. Freezing is final, so without a
    name it takes only a project's one folder of results."""
    project = project_folder()
    folders = [at for at in sorted(default_folder(project, "").glob("*")) if own_manifest(at)]
    if study is None:
        if len(folders) == 1:
            return folders[0]
        choices = f"one of {listing(at.name for at in folders)}" if folders else "a study"
        raise UserError(f"Say what to release: {choices}, or a folder with --out.")
    if (path := Path(study)).is_file() and path.suffix not in (".yml", ".yaml"):
        with name_for(path, project) as name:
            return default_folder(project, name)
    if default_folder(project, study) in folders and study not in named_settings(None):
        return default_folder(project, study)
    (name, settings), *others = chosen_studies(study, {}, None, None).items()
    if others:
        raise UserError(f"{study} holds several studies. Give the folder of one with --out.")
    return (
        Path(settings.report.out).expanduser()
        if settings.report.out
        else default_folder(project, name)
    )
