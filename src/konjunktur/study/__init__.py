"""A study's typed settings."""

from konjunktur.study.study import Study, parse_studies, parse_study

__all__ = ["Study", "parse_studies", "parse_study"]
