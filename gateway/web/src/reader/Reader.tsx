import "./reader.css";
import type { Claim_Verdict, Report, Section } from "@proto/report_pb";
import type { Usage } from "@proto/spending_pb";
import { lazy, type ReactNode, useEffect, useMemo, useState } from "react";
import { Message, Notice } from "@/ui/states";
import { type Tab, Tabs, useOpenTab } from "@/ui/Tabs";
import { Caveats } from "./Caveats";
import { Contents } from "./Contents";
import { Images } from "./Images";
import { type LoadSnapshot, Proof } from "./Proof";
import { type Hover, Pointing, type Selection } from "./pointing";
import { QuoteCard } from "./QuoteCard";
import { ReportText, type Reserved } from "./ReportText";
import { SourceButton, Sources } from "./Sources";
import { keyOf, timesCited, written } from "./structure";
import { Tally, wasChecked } from "./verdicts";

const CitationGraph = lazy(() => import("./CitationGraph"));
const Receipt = lazy(() => import("./Receipt"));

type Props = {
  report: Report;
  loadSnapshot: LoadSnapshot;
  header: ReactNode;
  usage?: Usage;
  /** Stand before and after the report's text. */
  before?: ReactNode;
  after?: ReactNode;
  /** Stands beside the report, in place of its contents. */
  rail?: ReactNode;
  /** Stays at the foot of the window. */
  dock?: ReactNode;
  extraTabs?: Tab[];
  reserved?: Map<string, Reserved>;
  sectionAction?: (section: Section) => ReactNode;
};

/** A report with its proof: one that is arriving, one that is finished, or someone else's. */
export function Reader(props: Props) {
  const { report, reserved } = props;
  const { selection, hover, pointing } = usePointing();
  const selected = selection?.claim && keyOf(selection.claim);
  // What stands above the text is there from the outline on, so that it pushes nothing down later.
  const sections = reserved ? report.sections : written(report);
  const headed = sections.filter((section) => section.heading);
  const contents = headed.length > 1 && <Contents sections={headed} />;
  const tallied = report.claims.length ? wasChecked(report.claims) : sections.length > 0;

  function pickNext(verdict: Claim_Verdict) {
    const those = report.claims.filter((claim) => claim.verdict === verdict);
    const next = those.findIndex((claim) => keyOf(claim) === selected) + 1;
    pointing.select({ claim: those[next % those.length] });
  }

  const text = (
    <>
      {props.before}
      {report.notices.map((notice) => (
        <Notice key={notice}>
          <Message text={notice} />
        </Notice>
      ))}
      {tallied && (
        <Tally
          claims={report.claims}
          withheld={report.receipt?.rejected.length ?? 0}
          onPick={pickNext}
        />
      )}
      {contents && (
        <details className="without-rail">
          <summary>Contents</summary>
          {contents}
        </details>
      )}
      <ReportText
        report={report}
        sections={sections}
        selected={selected}
        reserved={reserved}
        sectionAction={props.sectionAction}
      />
      <Caveats report={report} />
      {props.after}
    </>
  );

  const tabs: Tab[] = [
    { id: "report", label: "Report", content: text },
    ...(props.extraTabs ?? []),
    {
      id: "sources",
      label: "Sources",
      count: report.sources.length,
      content: <Sources report={report} />,
    },
    {
      id: "images",
      label: "Images",
      count: report.images.length,
      content: <Images images={report.images} />,
    },
    { id: "citations", label: "Citations", content: <CitationGraph report={report} /> },
    { id: "receipt", label: "Receipt", content: <Receipt report={report} usage={props.usage} /> },
  ];

  return (
    <Pointing value={pointing}>
      <div className="reader">
        <div className="reading">
          {props.header}
          <Tabs label="Views of the report" tabs={tabs} />
          {props.dock && <div className="dock">{props.dock}</div>}
        </div>
        {selection && (
          <Proof report={report} selection={selection} loadSnapshot={props.loadSnapshot} />
        )}
        <aside className="rail" aria-label="At a glance" hidden={!!selection}>
          {props.rail ?? <Glance report={report} contents={contents} />}
        </aside>
      </div>
      {hover?.anchor.isConnected && <QuoteCard report={report} {...hover} />}
    </Pointing>
  );
}

function Glance({ report, contents }: { report: Report; contents: ReactNode }) {
  const [tab] = useOpenTab();
  const reading = (tab ?? "report") === "report";
  const cited = timesCited(report.claims);
  const times = (source: { number: number }) => cited.get(source.number) ?? 0;
  const sources = report.sources.filter(times).sort((a, b) => times(b) - times(a));
  return (
    <>
      {reading && contents && (
        <nav aria-label="Contents">
          <h2 className="eyebrow">Contents</h2>
          {contents}
        </nav>
      )}
      {sources.length > 0 && (
        <section>
          <h2 className="eyebrow">Most cited</h2>
          {sources.slice(0, 5).map((source) => (
            <SourceButton key={source.number} source={source} />
          ))}
          {reading && (
            <p className="muted small rail-hint">
              Click any sentence to see the passage it rests on.
            </p>
          )}
        </section>
      )}
    </>
  );
}

function usePointing() {
  const [selection, setSelection] = useState<Selection>();
  const [hover, setHover] = useState<Hover>();
  const pointing = useMemo(
    () => ({
      hover: setHover,
      select(next?: Selection) {
        setHover(undefined);
        setSelection(next);
      },
    }),
    [],
  );

  useEffect(() => {
    const onKeyDown = (event: KeyboardEvent) => event.key === "Escape" && pointing.select();
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, [pointing]);

  useEffect(() => {
    if (selection?.claim)
      document.querySelector(".claim[aria-current]")?.scrollIntoView({ block: "nearest" });
  }, [selection]);

  return { selection, hover, pointing };
}
