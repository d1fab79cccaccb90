"""Renders the HTML pages. Every value is escaped, and `"text"|t(field=...)` is in the page's language."""

import jinja2
from jinja2.runtime import Context

from wilks.language import translate


@jinja2.pass_context
def _translated(context: Context, text: str, /, **fields: object) -> str:
    return translate(text, context["lang"], **fields)


environment = jinja2.Environment(
    loader=jinja2.PackageLoader("wilks"),
    autoescape=True,
    auto_reload=False,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
environment.filters["t"] = _translated


def render(template: str, lang: str, /, **values: object) -> str:
    return environment.get_template(template).render(lang=lang, **values)
