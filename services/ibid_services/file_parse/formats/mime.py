"""Web archives and e-mail. Confluence's "Export to Word" is such a file under the name `.doc`."""

import email
import email.policy

from ibid_services.file_parse.document import Document, Job
from ibid_services.file_parse.formats.html import read_html
from ibid_services.file_parse.formats.plain import paragraphs
from ibid_services.file_parse.inline import paragraph


def read(data: bytes, job: Job) -> Document:
    message = email.message_from_bytes(data, policy=email.policy.default)
    if (body := message.get_body(("html", "plain"))) is None:
        return Document([])
    text = body.get_content()
    is_html = body.get_content_subtype() == "html"
    document = read_html(text) if is_html else Document(paragraphs(text))
    if message["To"]:
        fields = (name for name in ("From", "To", "Date", "Subject") if message[name])
        envelope = paragraph("; ".join(f"{name}: {message[name]}" for name in fields))
        document.blocks = [envelope, *document.blocks]
        document.warnings += [
            f"The attachment {name} was not read. Add it as a file of its own."
            for part in message.iter_attachments()
            if (name := part.get_filename())
        ]
    return document
