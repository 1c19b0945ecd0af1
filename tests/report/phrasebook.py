"""The English phrases that the report's code and templates use."""

import ast
import re

from support import ROOT

REPORT = ROOT / "src/konjunktur/report"
SPEAKERS = {"say", "self", "words"}
IN_TEMPLATES = re.compile(r'(?:say\(|say\.counted\([^,]+, )"([^"]*)"')


def in_python(text):
    for call in ast.walk(ast.parse(text)):
        if isinstance(call, ast.Call) and call.args:
            name = getattr(call.func, "id", None) or getattr(call.func, "attr", None)
            phrase = (
                call.args[0] if name in SPEAKERS else call.args[-1] if name == "counted" else None
            )
            if isinstance(phrase, ast.Constant):
                yield phrase.value


def used_phrases():
    found = [
        phrase
        for path in sorted(REPORT.glob("*.py"))
        for phrase in in_python(path.read_text("utf-8"))
    ]
    for path in sorted(REPORT.glob("assets/*")):
        found += IN_TEMPLATES.findall(path.read_text("utf-8"))
    return [each for each in dict.fromkeys(found) if re.sub(r"\{\w+\}|\|", "", each)]
