"""One HTML page that needs nothing beside it."""

import base64
from collections.abc import Sequence
from typing import TYPE_CHECKING

import jinja2

from kemrig.reporting.table import Section, report_title

if TYPE_CHECKING:
    from kemrig.reporting.plots import Plot

MOST_OPEN = 3  # a section's later tables start folded


def html(sections: Sequence[Section], plots: "Sequence[Plot]") -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("kemrig.reporting", "."),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    images = [(plot.title, base64.b64encode(plot.files["svg"]).decode()) for plot in plots]
    template = templates.get_template("page.html")
    return template.render(
        title=report_title(sections), sections=sections, images=images, most_open=MOST_OPEN
    )
