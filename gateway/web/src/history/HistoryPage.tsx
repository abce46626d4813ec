import { type Run, Run_State } from "@proto/run_pb";
import { History } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { call } from "@/api/client";
import { research } from "@/api/services";
import { dotted, duration, moment } from "@/format";
import { depthName, stateName } from "@/run/states";
import { DeleteButton } from "@/ui/Dialog";
import { Page } from "@/ui/Page";
import { Empty, Loaded } from "@/ui/states";
import { useHistory } from "./useHistory";

export default function HistoryPage() {
  const [text, setText] = useState("");
  const history = useHistory(text);
  const nothing = text.trim() ? (
    <Empty icon={History} title="Nothing matches">
      No question holds those words. Try fewer.
    </Empty>
  ) : (
    <Empty icon={History} title="No research yet">
      <Link href="/">Ask a question</Link>, and its report will be kept here.
    </Empty>
  );
  return (
    <Page title="History" lead="Everything you have asked. Ctrl-K searches it from any page.">
      <input
        className="input"
        type="search"
        dir="auto"
        aria-label="Search your questions"
        placeholder="Search your questions"
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
      <Loaded query={history}>
        {(runs) =>
          runs.length ? (
            <ul className="list" aria-label="Past research">
              {runs.map((run) => (
                <Entry key={run.id} run={run} />
              ))}
            </ul>
          ) : (
            nothing
          )
        }
      </Loaded>
    </Page>
  );
}

function Entry({ run }: { run: Run }) {
  return (
    <li>
      <div className="grow">
        <Link className="clipped" dir="auto" href={`/runs/${run.id}`}>
          {run.question}
        </Link>
        <p className="muted small">
          {dotted(
            moment(run.created),
            depthName(run),
            run.cached ? "reused" : run.usage?.seconds && duration(run.usage.seconds),
            run.parent && "follow-up",
          )}
        </p>
      </div>
      {run.state !== Run_State.COMPLETE && <span className="badge">{stateName(run.state)}</span>}
      <DeleteButton
        label="Delete this research"
        action={() => call(research.deleteRun, { id: run.id })}
      >
        “<bdi>{run.question.slice(0, 200)}</bdi>” will be erased, with its report, snapshots and
        attached files.
      </DeleteButton>
    </li>
  );
}
