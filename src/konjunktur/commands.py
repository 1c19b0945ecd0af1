"""The `konjunktur` command. Each subcommand imports what it needs, so that --help is quick.

This file is not called cli.py, because Kedro would take its `run` for `kedro run`.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from konjunktur import __version__

out_option = click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Folder for the results.  [default: data/08_reporting/STUDY]",
)


def pairs(
    context: click.Context, option: click.Parameter, given: tuple[str, ...]
) -> dict[str, str]:
    for text in given:
        if "=" not in text:
            raise click.BadParameter(f"'{text}' must look like {option.metavar}.")
    found = dict(text.split("=", 1) for text in given)
    if len(found) < len(given):
        raise click.BadParameter("each name may be given only once.")
    return found


set_option = click.option(
    "--set",
    "changes",
    multiple=True,
    callback=pairs,
    metavar="KEY=VALUE",
    help="Change a setting, such as report.title=Jobs.",
)


def names(context: click.Context, option: click.Parameter, given: str | None) -> list[str] | None:
    return None if given is None else [name.strip() for name in given.split(",") if name.strip()]


def reading_options(command: Callable[..., None]) -> Callable[..., None]:
    options = [
        click.option("--sheet", help="The workbook's sheet."),
        click.option("--id-column", help="The column of series ids, or several: geo,sex."),
        click.option("--date-column", help="The column of dates."),
        click.option("--value-column", help="The column of values, by any of its headings."),
        click.option(
            "--where",
            multiple=True,
            callback=pairs,
            metavar="COLUMN=VALUE",
            help="Keep only the values with this label. Its first words are enough.",
        ),
        click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
        click.option("--day-first/--month-first", default=None, help="How to read 01/02/2024."),
    ]
    for option in reversed(options):
        command = option(command)
    return command


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__)
@click.pass_context
def main(context: click.Context) -> None:
    """Forecasts of economic panels that add up, with honest intervals."""
    from konjunktur.runtime.processes import (
        collect_seldom,
        sigterm_as_interrupt,
        workers_environment,
    )

    collect_seldom()
    context.with_resource(workers_environment())
    context.with_resource(sigterm_as_interrupt())


@main.command()
@click.argument("study", required=False)
@out_option
@set_option
@click.option("--env", help="Kedro environment: 'live' fetches today's data from its publishers.")
def run(study: str | None, out: Path | None, changes: dict[str, str], env: str | None) -> None:
    """Run a STUDY, given by name or as a study file. Without one, run the two shipped studies."""
    from konjunktur.project.running import chosen_studies, run_studies

    run_studies(chosen_studies(study, changes, out, env), env)


@main.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--series",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Table of id, and optionally name, weight, parent columns and features.",
)
@click.option(
    "--horizon",
    type=click.IntRange(1, 60),
    default=3,
    show_default=True,
    help="Months or quarters ahead.",
)
@click.option(
    "--origins", type=click.IntRange(1), help="Past origins to score.  [default: up to 24]"
)
@click.option(
    "--models", callback=names, metavar="A,B", help="Models, instead of those that suit the file."
)
@out_option
@click.option("--replace", is_flag=True, help="Replace the results of a namesake in --out.")
@reading_options
@click.option("--weight-column", help="The column of each month's labour force, or other weight.")
@click.option("--count-column", help="The column of the rate's numerator, such as the unemployed.")
@click.option(
    "--parents", callback=names, metavar="A,B", help="The parent columns of --series, or of FILE."
)
@click.option("--sum", "sums", is_flag=True, help="Parents are sums.")
@click.option("--mean", "means", is_flag=True, help="Parents are means, weighted if possible.")
@click.option(
    "--accept", multiple=True, metavar="ID", help="This series' suspicious values are real."
)
@click.option(
    "--may-be-negative",
    is_flag=True,
    default=None,
    help="Allow negative forecasts although no value was.",
)
@click.option("--upper-limit", type=float, metavar="X", help="The most that a series can be.")
@click.option("--unit", default="", help="The unit for the report, such as %.")
@set_option
@click.pass_context
def forecast(
    context: click.Context,
    file: Path,
    series: Path | None,
    horizon: int,
    origins: int | None,
    models: list[str] | None,
    out: Path | None,
    replace: bool,
    sums: bool,
    means: bool,
    accept: tuple[str, ...],
    unit: str,
    weight_column: str | None,
    count_column: str | None,
    changes: dict[str, str],
    **reading: Any,
) -> None:
    """Forecast the monthly or quarterly series in a CSV, Excel or Parquet FILE."""
    if sums and means:
        raise click.UsageError("Give --sum or --mean, not both.")

    from konjunktur.errors import quoted
    from konjunktur.methods.drafting import draft_study
    from konjunktur.project.naming import default_folder, name_for
    from konjunktur.project.succession import check_succession
    from konjunktur.runtime.locations import project_folder
    from konjunktur.runtime.terminal import echo
    from konjunktur.sources.files import Files
    from konjunktur.sources.raw import Raw
    from konjunktur.sources.target import read_target
    from konjunktur.study import parse_study
    from konjunktur.study.files import with_changes, write_study_file

    project, files = project_folder(), Files()
    name = context.with_resource(name_for(file, project))
    folder = (out.expanduser() if out else default_folder(project, name)).absolute()
    data = {
        "file": str(file.absolute()),
        "series": str(series.absolute()) if series else None,
        "aggregate": "sum" if sums else "mean" if means else None,
        "accept": list(accept) or None,
        "weights": {"value_column": weight_column} if weight_column else None,
        "counts": {"value_column": count_column} if count_column else None,
        **reading,
    }
    given = {
        "horizon": horizon,
        "data": {key: value for key, value in data.items() if value not in (None, {})},
        "backtest": {"origins": origins},
        "models": {model: {} for model in models or []},
        "report": {"title": file.stem, "unit": unit, "out": str(folder)},
    }
    settings = draft_study(name, with_changes(given, changes), files)
    study = parse_study(name, settings)
    folder = Path(study.report.out or folder).expanduser()
    if out and not replace:
        panel = read_target(Raw.of_panel(study, files), study.data).panel
        check_succession(file, panel, project, folder)
    echo(f"Models: {', '.join(study.models)}. Scored origins: {study.backtest.origins}.")

    from konjunktur.project.running import run_studies

    run_studies({name: study}, env=None, files=files)
    path = write_study_file(folder, name, settings)
    command = f"konjunktur run {quoted(str(path))}"
    echo(f"To change the settings, edit {path.name} there and run: {command}")


@main.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@reading_options
def inspect(file: Path, **reading: Any) -> None:
    """Show how FILE would be read, and the command that forecasts it."""
    from konjunktur.sources.inspection import inspect_file

    inspect_file(file, reading)


@main.command()
@click.argument("study", required=False)
@out_option
def release(study: str | None, out: Path | None) -> None:
    """Freeze the latest edition of a STUDY as the published one.

    Give the study's name or file, or its folder as --out. Later runs of that month are trials.
    """
    from konjunktur.editions import filing
    from konjunktur.project.releasing import results_folder
    from konjunktur.runtime.terminal import echo

    home = filing.release(out or results_folder(study))
    echo(f"The edition {home.name} is frozen. Its files are in {home.absolute()}.")


@main.command()
@click.option(
    "--keep",
    type=click.IntRange(1),
    default=3,
    show_default=True,
    metavar="N",
    help="Versions to keep of each dataset.",
)
def prune(keep: int) -> None:
    """Delete the project's old dataset versions, but for those behind published results.

    Editions are never deleted.
    """
    from konjunktur.project import pruning
    from konjunktur.runtime.locations import project_folder
    from konjunktur.runtime.terminal import echo

    data = project_folder() / "data"
    count, freed = pruning.prune(data, keep)
    echo(f"Dataset versions deleted in {data}: {count}. Freed: {freed / 1e6:.1f} MB.")
