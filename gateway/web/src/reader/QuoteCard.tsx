import { autoUpdate, flip, offset, shift, useFloating } from "@floating-ui/react-dom";
import type { Report } from "@proto/report_pb";
import { dotted } from "@/format";
import type { Hover } from "./pointing";
import { originOf, sourceOf } from "./structure";

/** One card serves every citation, outside any table that would clip it. */
export function QuoteCard({ report, anchor, citation }: Hover & { report: Report }) {
  const { refs, floatingStyles } = useFloating({
    elements: { reference: anchor },
    strategy: "fixed",
    middleware: [offset(8), flip({ padding: 12 }), shift({ padding: 12 })],
    whileElementsMounted: autoUpdate,
  });
  const source = sourceOf(report, citation.source);
  return (
    <div
      ref={refs.setFloating}
      className="quote-card floating"
      role="tooltip"
      style={floatingStyles}
    >
      <blockquote dir="auto">{citation.quote}</blockquote>
      <strong className="clipped" dir="auto">
        {source?.title}
      </strong>
      <p className="muted small clipped">
        {dotted(originOf(source), citation.page && `page ${citation.page}`, source?.published)}
      </p>
    </div>
  );
}
