import type { Source } from "@proto/evidence_pb";
import type { Report } from "@proto/report_pb";
import { BookOpen } from "lucide-react";
import { use } from "react";
import { count, dotted } from "@/format";
import { Empty } from "@/ui/states";
import { Pointing } from "./pointing";
import { originOf, timesCited } from "./structure";

export function SourceButton({ source, note }: { source: Source; note?: string }) {
  const { select } = use(Pointing);
  return (
    <button type="button" className="source" onClick={() => select({ source: source.number })}>
      <span className="number">{source.number}</span>
      <span className="grow">
        <bdi className="clipped">{source.title}</bdi>
        <span className="clipped muted small">
          {dotted(originOf(source), source.published, note)}
        </span>
      </span>
    </button>
  );
}

export function Sources({ report }: { report: Report }) {
  const cited = timesCited(report.claims);
  if (!report.sources.length) {
    return (
      <Empty icon={BookOpen} title="No sources">
        Pages and files appear here once they have been read and found relevant.
      </Empty>
    );
  }
  return (
    <ul className="sources">
      {report.sources.map((source) => {
        const times = cited.get(source.number);
        return (
          <li key={source.number}>
            <SourceButton
              source={source}
              note={times ? `cited by ${count(times, "sentence")}` : "not cited"}
            />
          </li>
        );
      })}
    </ul>
  );
}
