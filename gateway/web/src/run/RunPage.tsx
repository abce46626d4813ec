import "./run.css";
import { type Section, Section_Kind } from "@proto/report_pb";
import { type Run, Waiting_Gate } from "@proto/run_pb";
import { WifiOff } from "lucide-react";
import { useMemo } from "react";
import { Link } from "wouter";
import { ApiError, call } from "@/api/client";
import { useCall } from "@/api/queries";
import { research } from "@/api/services";
import { Reader } from "@/reader/Reader";
import { Page, useTitle } from "@/ui/Page";
import { Loaded, Notice } from "@/ui/states";
import { useOpenTab } from "@/ui/Tabs";
import { Activity, LiveRail } from "./Activity";
import { FollowUpBox, RedoButton, Suggestions } from "./followUps";
import { reportSoFar, roomFor } from "./log";
import { MindMap } from "./MindMap";
import { Outcome } from "./Outcome";
import { Pipeline } from "./Pipeline";
import { RunHeader } from "./RunHeader";
import { GapReview, PlanReview } from "./reviews";
import { Steering } from "./Steering";
import { isActive } from "./states";
import { useLog } from "./useLog";

export default function RunPage({ id }: { id: string }) {
  const run = useCall(research.getRun, { id });
  if (run.error instanceof ApiError && run.error.status === 404) {
    return (
      <Page title="No such research" lead={run.error.message}>
        <Link href="/history">Look in your history</Link>
      </Page>
    );
  }
  return run.data ? <RunView stored={run.data} /> : <Loaded query={run}>{() => null}</Loaded>;
}

function RunView({ stored }: { stored: Run }) {
  const [tab] = useOpenTab();
  // A finished report needs no events, until the reader asks how it came about.
  const { log, lost } = useLog(stored.id, !stored.report || tab === "research");
  const run = isActive(stored) ? (log.finished ?? stored) : stored;
  const live = isActive(run);
  const report = useMemo(() => run.report ?? reportSoFar(log), [run.report, log]);
  const writing = log.outline.length > 0;
  useTitle(report.title || run.question);

  const before = live ? (
    <>
      {log.waiting?.gate === Waiting_Gate.PLAN && (
        <PlanReview key={log.progress.length} run={run} waiting={log.waiting} />
      )}
      {log.waiting?.gate === Waiting_Gate.GAPS && <GapReview run={run} waiting={log.waiting} />}
      {!writing && log.waiting?.gate !== Waiting_Gate.PLAN && (
        <>
          <div className="card without-rail">
            <Pipeline log={log} />
          </div>
          <MindMap run={run} log={log} />
        </>
      )}
    </>
  ) : (
    <Outcome run={run} />
  );

  const dock = live ? (
    <>
      {lost && (
        <Notice icon={WifiOff}>
          The connection was lost. The research goes on, and this page is reconnecting.
        </Notice>
      )}
      {!log.waiting && <Steering run={run} />}
    </>
  ) : (
    run.report && <FollowUpBox run={run} />
  );

  const redo = (section: Section) =>
    section.kind === Section_Kind.KIND_UNSPECIFIED && <RedoButton run={run} section={section} />;

  return (
    <Reader
      report={report}
      usage={run.usage}
      loadSnapshot={(number) => call(research.getSource, { id: run.id, number })}
      header={<RunHeader run={run} log={log} />}
      before={before}
      after={<Suggestions run={run} />}
      rail={live ? <LiveRail log={log} /> : undefined}
      dock={dock}
      extraTabs={[{ id: "research", label: "Research", content: <Activity run={run} log={log} /> }]}
      reserved={live ? roomFor(log) : undefined}
      sectionAction={run.report && redo}
    />
  );
}
