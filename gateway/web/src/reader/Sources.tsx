import type { Source } from "@proto/evidence_pb";
import type { Citation, Report } from "@proto/report_pb";
import { BookOpen } from "lucide-react";
import { use } from "react";
import { count, dotted } from "@/format";
import { Empty } from "@/ui/states";
import { Pointing } from "./pointing";
import { originOf, timesCited } from "./structure";

type Props = { source: Source; note?: string; citation?: Citation };

export function SourceButton({ source, note, citation }: Props) {
  const { select } = use(Pointing);
  const open = () => select({ source: source.number, citation });
  return (
    <button type="button" className="source" onClick={open}>
      <span className="number">{source.number}</span>
      <span className="grow">
        <bdi className="clipped">{source.title}</bdi>
        <span className="clipped muted small">
          {dotted(originOf(source), source.published, note)}
        </span>
        {citation && (
          <q className="excerpt" dir="auto">
            {citation.quote}
          </q>
        )}
      </span>
    </button>
  );
}

export function Sources({ report }: { report: Report }) {
  const cited = timesCited(report.claims);
  const citations = report.claims.flatMap((claim) => claim.citations);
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
              citation={citations.find((citation) => citation.source === source.number)}
            />
          </li>
        );
      })}
    </ul>
  );
}
