"""A report as one page that runs no script and loads nothing."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from ibid.v1.run_pb2 import Run
from ibid_services.synthesis.exports.outline import outline_of

_templates = Environment(
    loader=PackageLoader(str(__package__)),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def as_html(run: Run) -> bytes:
    return _templates.get_template("report.html.j2").render(report=outline_of(run)).encode()
