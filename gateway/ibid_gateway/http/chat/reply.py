"""A report as a chat message, which can only be appended to."""

import re
from collections.abc import Iterator

from ibid.report.markdown import report_markdown
from ibid.v1.report_pb2 import Report, Section
from ibid.v1.run_pb2 import Event
from ibid_gateway.http.failures import Json

# Brackets in a sentence's own words are escaped, so these are citation marks.
_MARK = re.compile(r"(?<!\\)\[(\d+)(?:, p\. \d+)?\]")
_CODE = re.compile(r"^```", re.MULTILINE)


class Reply:
    def __init__(self) -> None:
        self.content = ""
        self.annotations: list[Json] = []
        self._sections: set[str] = set()
        self._marks: list[tuple[int, int, int]] = []

    def deltas(self, event: Event) -> Iterator[Json]:
        if event.HasField("progress"):
            # Chat front ends show this field as the model's thinking.
            yield {"reasoning_content": f"{event.progress.message}\n"}
        elif event.HasField("section"):
            yield from self._section(event.section)
        elif event.HasField("finished"):
            yield from self._close(event.finished.report)

    def _section(self, section: Section) -> Iterator[Json]:
        if section.id in self._sections or not section.markdown:
            return
        self._sections.add(section.id)
        delta = self._append(section.markdown)
        start = len(self.content) - len(section.markdown)
        for mark in _MARK.finditer(_CODE.split(section.markdown)[0]):
            self._marks.append((int(mark[1]), start + mark.start(), start + mark.end()))
        yield delta

    def _close(self, report: Report) -> Iterator[Json]:
        for section in report.sections:
            yield from self._section(section)
        rest = Report()
        rest.CopyFrom(report)
        rest.ClearField("title")
        rest.ClearField("sections")
        if closing := report_markdown(rest).strip():
            yield self._append(closing)
        pages = {source.number: source for source in report.sources if source.url}
        for number, start, end in self._marks:
            if page := pages.get(number):
                cited = {
                    "url": page.url,
                    "title": page.title,
                    "start_index": start,
                    "end_index": end,
                }
                self.annotations.append({"type": "url_citation", "url_citation": cited})
        if self.annotations:
            yield {"annotations": self.annotations}

    def _append(self, markdown: str) -> Json:
        text = f"\n\n{markdown}" if self.content else markdown
        self.content += text
        return {"content": text}
