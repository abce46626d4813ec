import "./check.css";
import { type AuditResponse, AuditResponse_Finding as Finding } from "@proto/fact_check_pb";
import { type Report, Claim_Verdict as Verdict } from "@proto/report_pb";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { call } from "@/api/client";
import { parseFile } from "@/api/files";
import { factCheck } from "@/api/services";
import { Reader } from "@/reader/Reader";
import { lookOf } from "@/reader/verdicts";
import { Button, CopyButton } from "@/ui/buttons";
import { Segmented, submitting } from "@/ui/fields";
import { Page } from "@/ui/Page";
import { Failure, Loading, Notice } from "@/ui/states";
import { FileInput } from "@/uploads/FileInput";

const MODES = [
  {
    value: "text",
    label: "A report",
    placeholder: "Paste a report with its links or its list of references, or drop a file",
  },
  {
    value: "claim",
    label: "One claim",
    placeholder: "State one claim, and Ibid will look for evidence on the web",
  },
] as const;

const FINDINGS = new Map([
  [Finding.SUPPORTED, { verdict: Verdict.SUPPORTED, text: "A source supports this claim." }],
  [Finding.CONTRADICTED, { verdict: Verdict.REJECTED, text: "A source contradicts this claim." }],
  [
    Finding.NOT_FOUND,
    { verdict: Verdict.UNCERTAIN, text: "No source that was found settles this claim." },
  ],
]);

async function audit(subject: File[] | { text?: string; claim?: string }) {
  if (!Array.isArray(subject)) return { ...(await call(factCheck.audit, subject)), warnings: [] };
  const [file, ...others] = subject;
  if (!file || others.length) throw new Error("One report is checked at a time. Drop one file.");
  const { blocks, warnings } = await parseFile(file);
  return { ...(await call(factCheck.audit, { blocks })), warnings };
}

export default function CheckPage() {
  const [mode, setMode] = useState<"text" | "claim">("text");
  const [text, setText] = useState("");
  const check = useMutation({ mutationFn: audit });
  if (check.data?.report)
    return <Audited {...check.data} report={check.data.report} onBack={check.reset} />;
  return (
    <Page
      title="Check a report"
      lead="Ibid opens what a text cites, and judges each sentence against it. Nothing is stored."
    >
      <form className="composer check" onSubmit={submitting(() => check.mutate({ [mode]: text }))}>
        <textarea
          className="prompt"
          aria-label="Text to check"
          dir="auto"
          placeholder={MODES.find(({ value }) => value === mode)?.placeholder}
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
        <div className="toolbar">
          <Segmented label="What to check" options={MODES} value={mode} onChange={setMode} />
          <div className="toolbar-end">
            <FileInput
              tone="quiet"
              invitation="Drop a report to check it"
              disabled={check.isPending}
              onFiles={(files) => check.mutate(files)}
            >
              File
            </FileInput>
            <Button type="submit" tone="primary" disabled={!text.trim()} busy={check.isPending}>
              Check
            </Button>
          </div>
        </div>
      </form>
      <Failure error={check.error} />
      {check.isPending && <Loading>Opening the sources and checking each sentence…</Loading>}
    </Page>
  );
}

type AuditedProps = AuditResponse & { report: Report; warnings: string[]; onBack: () => void };

function Audited({ report, snapshots, finding, warnings, onBack }: AuditedProps) {
  const found = FINDINGS.get(finding);

  async function loadSnapshot(number: number) {
    const snapshot = snapshots.find(({ source }) => source?.number === number);
    if (!snapshot) throw new Error("This source could not be opened. The receipt says why.");
    return snapshot;
  }

  const header = (
    <header className="report-header">
      <h1 dir="auto">{report.title || "Verdicts"}</h1>
      <div className="row">
        <p className="grow muted small">Not stored: copy it to keep it.</p>
        <CopyButton text={report.markdown} />
        <Button onClick={onBack}>Check another</Button>
      </div>
    </header>
  );
  const before = (
    <>
      {found && <Notice icon={lookOf(found.verdict).icon}>{found.text}</Notice>}
      {warnings.map((warning) => (
        <Notice key={warning}>{warning}</Notice>
      ))}
    </>
  );
  return <Reader report={report} loadSnapshot={loadSnapshot} header={header} before={before} />;
}
