import type { Source } from "@proto/evidence_pb";
import type { Snapshot } from "@proto/library_pb";
import type { Citation, Claim, Report } from "@proto/report_pb";
import { useQuery } from "@tanstack/react-query";
import { ArrowUpRight, ChevronDown, ChevronUp, X } from "lucide-react";
import { use, useEffect, useId, useRef } from "react";
import { day, dotted, percent } from "@/format";
import { Button, IconButton, OutsideLink } from "@/ui/buttons";
import { Loaded } from "@/ui/states";
import { Pointing, type Selection } from "./pointing";
import { SnapshotText } from "./SnapshotText";
import { keyOf, originOf, sourceOf } from "./structure";
import { lookOf, VerdictBadge } from "./verdicts";

export type LoadSnapshot = (source: number) => Promise<Snapshot>;

type Props = { report: Report; selection: Selection; loadSnapshot: LoadSnapshot };

/** A sentence's verdict, and its source opened at the cited passage. */
export function Proof({ report, selection, loadSnapshot }: Props) {
  const { select } = use(Pointing);
  const panel = useBorrowedFocus();
  // A sentence's verdict can improve while it is open, so prefer the report's present copy.
  const key = selection.claim && keyOf(selection.claim);
  const place = report.claims.findIndex((claim) => keyOf(claim) === key);
  const claim = report.claims[place] ?? selection.claim;
  const citation = selection.citation ?? claim?.citations[0];
  const source = sourceOf(report, citation?.source ?? selection.source);

  function step(label: string, icon: typeof X, neighbour?: Claim) {
    return (
      <IconButton
        icon={icon}
        label={label}
        disabled={!neighbour}
        onClick={() => select({ claim: neighbour })}
      />
    );
  }

  return (
    <aside
      ref={panel}
      className="proof"
      aria-label="Proof"
      tabIndex={-1}
      data-verdict={claim && lookOf(claim.verdict).name}
    >
      <header>
        <div className="row grow">
          {claim ? (
            <VerdictBadge verdict={claim.verdict} />
          ) : (
            <span className="eyebrow">Source</span>
          )}
          {claim && citation && claim.score > 0 && (
            <span className="badge" title="The checker's probability that the passage supports it">
              score {percent(claim.score)}
            </span>
          )}
        </div>
        {claim && step("Previous sentence", ChevronUp, report.claims[place - 1])}
        {claim && step("Next sentence", ChevronDown, report.claims[place + 1])}
        <IconButton icon={X} label="Close" onClick={() => select()} />
      </header>
      {claim && <Judgement claim={claim} shown={citation} />}
      {source && (
        <OpenSource
          key={source.number}
          source={source}
          citation={citation}
          loadSnapshot={loadSnapshot}
        />
      )}
    </aside>
  );
}

function Judgement({ claim, shown }: { claim: Claim; shown?: Citation }) {
  const { select } = use(Pointing);
  return (
    <div className="judgement" aria-live="polite">
      <p className="serif" dir="auto">
        {claim.text}
      </p>
      <p className="muted small">{claim.reason || lookOf(claim.verdict).meaning}</p>
      {claim.citations.length > 1 && (
        <div className="row">
          {claim.citations.map((citation, index) => (
            <Button
              key={index}
              tone="quiet"
              aria-pressed={citation.source === shown?.source && citation.start === shown.start}
              onClick={() => select({ claim, citation })}
            >
              Passage {index + 1}
            </Button>
          ))}
        </div>
      )}
    </div>
  );
}

function OpenSource(props: { source: Source; citation?: Citation; loadSnapshot: LoadSnapshot }) {
  const { source, citation } = props;
  // Not shared by snapshot id: a check sets out a page's text differently from a run.
  const opening = useId();
  const snapshot = useQuery({
    queryKey: ["snapshot", opening],
    gcTime: 0,
    queryFn: () => props.loadSnapshot(source.number),
    staleTime: "static",
  });
  return (
    <>
      <div className="proof-source">
        <span className="number">{source.number}</span>
        <div className="grow">
          <strong className="clipped" dir="auto" title={source.title}>
            {source.title}
          </strong>
          <p className="muted small">
            <OutsideLink url={source.url}>
              <bdi>{originOf(source)}</bdi>
              {source.url && <ArrowUpRight />}
            </OutsideLink>
            {" · "}
            {dotted(
              citation?.page && `page ${citation.page}`,
              source.published ? `published ${source.published}` : source.url && "undated",
              source.retrieved && `read ${day(source.retrieved)}`,
            )}
          </p>
        </div>
      </div>
      <Loaded query={snapshot}>
        {({ text }) => <SnapshotText key={citation?.start} text={text} citation={citation} />}
      </Loaded>
    </>
  );
}

/** Takes the focus, and gives it back on closing. */
function useBorrowedFocus() {
  const panel = useRef<HTMLElement>(null);
  useEffect(() => {
    const lender = document.activeElement as HTMLElement | null;
    panel.current?.focus({ preventScroll: true });
    return () => lender?.focus({ preventScroll: true });
  }, []);
  return panel;
}
