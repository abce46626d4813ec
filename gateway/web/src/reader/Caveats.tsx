import type { Report } from "@proto/report_pb";
import { Points } from "@/ui/data";
import { Part } from "@/ui/Page";
import { CitationMark } from "./Sentence";

/** Where the sources disagree, and what the report lacks. */
export function Caveats({ report: { contradictions, gaps } }: { report: Report }) {
  return (
    <>
      {contradictions.length > 0 && (
        <Part title="Where the sources disagree">
          {contradictions.map(({ stronger, weaker, reason }, index) => (
            <div key={index} className="card stack">
              {[stronger, weaker].map(
                (side, place) =>
                  side && (
                    <blockquote key={place} dir="auto">
                      {side.quote} <CitationMark citation={side} />
                    </blockquote>
                  ),
              )}
              <p className="muted small">{reason}</p>
            </div>
          ))}
        </Part>
      )}
      {gaps.length > 0 && (
        <Part title="Limitations">
          <Points of={gaps} />
        </Part>
      )}
    </>
  );
}
