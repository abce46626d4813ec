import { type Timestamp, timestampMs } from "@bufbuild/protobuf/wkt";
import { type Run, Run_State } from "@proto/run_pb";
import * as Menu from "@radix-ui/react-dropdown-menu";
import { useMutation } from "@tanstack/react-query";
import { CornerDownRight, Download } from "lucide-react";
import { useEffect, useState } from "react";
import { Link } from "wouter";
import { saveExport } from "@/api/files";
import { useCall } from "@/api/queries";
import { research } from "@/api/services";
import { day, dotted, duration } from "@/format";
import { Button, CopyButton } from "@/ui/buttons";
import { Failure, Spinner } from "@/ui/states";
import type { Log } from "./log";
import { depthName, isActive, stateName } from "./states";

const FORMATS = {
  pdf: "PDF",
  docx: "Word",
  html: "Web page",
  md: "Markdown",
  txt: "Plain text",
  csv: "Claims and evidence",
  json: "Everything, as data",
};

/** It is the same height before and after a run ends, so that the report does not move. */
export function RunHeader({ run, log }: { run: Run; log: Log }) {
  const save = useMutation({
    mutationFn: (format: string) => saveExport(run.id, format, run.report?.title || run.question),
  });
  const unusual = run.state !== Run_State.COMPLETE && stateName(run.state);
  return (
    <header className="report-header">
      {run.parent && <Parent id={run.parent} />}
      <h1 dir="auto" data-long={run.question.length > 160 || undefined}>
        {run.question}
      </h1>
      {isActive(run) ? (
        <Status run={run} log={log} />
      ) : (
        <div className="row">
          <p className="grow muted small">
            {dotted(
              unusual,
              depthName(run),
              run.usage?.seconds && duration(run.usage.seconds),
              day(run.created),
            )}
          </p>
          {run.report && <CopyButton text={run.report.markdown} />}
          {run.report && <ExportMenu busy={save.isPending} onPick={save.mutate} />}
        </div>
      )}
      <Failure error={save.error} />
    </header>
  );
}

function Parent({ id }: { id: string }) {
  const parent = useCall(research.getRun, { id });
  return (
    <Link className="row muted small" href={`/runs/${id}`}>
      <CornerDownRight /> Follows
      <bdi className="clipped grow">{parent.data?.question ?? "an earlier report"}</bdi>
    </Link>
  );
}

function Status({ run, log }: { run: Run; log: Log }) {
  const done = log.progress.reduce((most, { percent }) => Math.max(most, percent), 0);
  const message = log.waiting ? stateName(Run_State.WAITING) : log.progress.at(-1)?.message;
  return (
    <div className="row status">
      {!log.waiting && <Spinner />}
      <p className="grow clipped" role="status">
        {message ?? stateName(run.state)}
      </p>
      {!log.waiting && run.created && <Stopwatch since={run.created} />}
      <span className="meter-track" role="progressbar" aria-label="Progress" aria-valuenow={done}>
        <span style={{ width: `${done}%` }} />
      </span>
    </div>
  );
}

function Stopwatch({ since }: { since: Timestamp }) {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  // This clock may be behind the server's.
  const seconds = Math.max(0, Math.floor((now - timestampMs(since)) / 1000));
  return (
    <span className="small" role="timer">
      {Math.floor(seconds / 60)}:{String(seconds % 60).padStart(2, "0")}
    </span>
  );
}

function ExportMenu({ busy, onPick }: { busy: boolean; onPick: (format: string) => void }) {
  return (
    // A modal menu would add a <style> element, which the content security policy refuses.
    <Menu.Root modal={false}>
      <Menu.Trigger asChild>
        <Button>{busy ? <Spinner /> : <Download />} Export</Button>
      </Menu.Trigger>
      <Menu.Content className="menu floating" align="end" sideOffset={6}>
        {Object.entries(FORMATS).map(([format, label]) => (
          <Menu.Item key={format} onSelect={() => onPick(format)}>
            {label} <span className="muted">.{format}</span>
          </Menu.Item>
        ))}
      </Menu.Content>
    </Menu.Root>
  );
}
