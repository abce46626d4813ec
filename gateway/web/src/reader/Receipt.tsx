import { Search_Outcome } from "@proto/evidence_pb";
import type { Confidence, Report } from "@proto/report_pb";
import { Attempt_Outcome, type Usage } from "@proto/spending_pb";
import { ReceiptText } from "lucide-react";
import type { ReactNode } from "react";
import { capital, dollars, dotted, duration, figure, percent } from "@/format";
import { OutsideLink } from "@/ui/buttons";
import { Meter, Rows, Stats, Table } from "@/ui/data";
import { Part } from "@/ui/Page";
import { Empty } from "@/ui/states";
import { originOf } from "./structure";

const inWords = (name: string) => capital(name.toLowerCase().replaceAll("_", " "));
const tokens = (usage?: Usage) =>
  figure((usage?.promptTokens ?? 0) + (usage?.completionTokens ?? 0));
const time = (usage?: Usage) => duration(usage?.seconds ?? 0);

export default function Receipt({ report, usage }: { report: Report; usage?: Usage }) {
  const { receipt } = report;
  if (!receipt) {
    return (
      <Empty icon={ReceiptText} title="No receipt">
        A finished report lists here what was searched, read, spent and withheld.
      </Empty>
    );
  }
  return (
    <>
      {usage && (
        <Stats
          of={{
            Time: time(usage),
            "Model calls": figure(usage.modelCalls),
            Tokens: tokens(usage),
            Cost: dollars(usage.costUsd),
            "Passages ranked": figure(receipt.passagesRanked),
            "Passages used": figure(receipt.passagesUsed),
          }}
        />
      )}
      {receipt.confidence && (
        <Part
          title={`Confidence: ${percent(report.confidence)}`}
          lead="The harmonic mean of four measurements of the run."
        >
          <ConfidenceMeters confidence={receipt.confidence} />
        </Part>
      )}
      <Ledger
        title="Withheld sentences"
        columns={["Sentence", "Why it failed the check"]}
        rows={receipt.rejected.map((claim) => [claim.text, claim.reason])}
      />
      <Ledger
        title="Stages"
        columns={["Stage", "Time", "Calls", "Tokens", "Cost"]}
        rows={receipt.stages.map(({ name, usage }) => [
          capital(name),
          time(usage),
          usage?.modelCalls ?? 0,
          tokens(usage),
          dollars(usage?.costUsd ?? 0),
        ])}
      />
      <Ledger
        title="Model calls"
        columns={["For", "Model", "Outcome", "Time", "Tokens"]}
        rows={receipt.attempts.map((attempt) => [
          report.sections.find(({ id }) => id === attempt.purpose)?.heading ||
            inWords(attempt.purpose),
          dotted(`${attempt.provider}/${attempt.model}`, attempt.fallback && "fallback"),
          dotted(
            attempt.outcome ? inWords(Attempt_Outcome[attempt.outcome]) : "Still going",
            attempt.detail,
          ),
          time(attempt.usage),
          tokens(attempt.usage),
        ])}
      />
      <Ledger
        title="Searches"
        columns={["Query", "Where", "Outcome", "Results"]}
        rows={receipt.searches.map((search) => [
          search.query,
          search.backend,
          dotted(
            inWords(Search_Outcome[search.outcome]),
            search.cached && "cached",
            search.problem,
          ),
          search.results,
        ])}
      />
      <Ledger
        title="Read"
        columns={["Title", "From"]}
        rows={receipt.read.map((source) => [
          <OutsideLink key="title" url={source.url}>
            {source.title}
          </OutsideLink>,
          originOf(source),
        ])}
      />
      <Ledger
        title="Could not be read"
        columns={["Page or file", "Why"]}
        rows={receipt.unopened.map(({ name, reason }) => [name, reason])}
      />
    </>
  );
}

function ConfidenceMeters({ confidence }: { confidence: Confidence }) {
  return (["planning", "evidence", "writing", "checking"] as const).map((part) => (
    <Meter key={part} label={capital(part)} share={confidence[part]} />
  ));
}

function Ledger({
  title,
  columns,
  rows,
}: {
  title: string;
  columns: string[];
  rows: ReactNode[][];
}) {
  if (!rows.length) return null;
  return (
    <Part title={title}>
      <Table label={title} columns={columns}>
        <Rows of={rows} />
      </Table>
    </Part>
  );
}
