/** How a run is going, or went: in full in its own tab, and in brief beside the report. */
import { type Agent, type Progress, type Run, Agent_State as State } from "@proto/run_pb";
import { Check, Circle, CircleAlert, CircleStop, Pause, TriangleAlert } from "lucide-react";
import { capital, clock, count, dotted, duration } from "@/format";
import { SourceButton } from "@/reader/Sources";
import { Part } from "@/ui/Page";
import { Loading, Spinner } from "@/ui/states";
import { headingOf, isWorking, type Log } from "./log";
import { MindMap } from "./MindMap";
import { Pipeline } from "./Pipeline";

export function Activity({ run, log }: { run: Run; log: Log }) {
  if (!log.progress.length && !log.finished) return <Loading />;
  return (
    <>
      <div className="card">
        <Pipeline log={log} />
      </div>
      {log.agents.length > 0 && (
        <Part title="Agents">
          <Agents log={log} />
        </Part>
      )}
      {!!log.plan?.sections.length && (
        <Part title="Mind map">
          <MindMap run={run} log={log} />
        </Part>
      )}
      <Part title="Thinking log">
        <Thinking lines={log.progress} />
      </Part>
    </>
  );
}

export function LiveRail({ log }: { log: Log }) {
  return (
    <>
      <Pipeline log={log} />
      {log.agents.length > 0 && (
        <section>
          <h2 className="eyebrow">Agents</h2>
          <Agents log={log} />
        </section>
      )}
      <section>
        <h2 className="eyebrow">Thinking</h2>
        <Thinking lines={log.progress.slice(-4)} />
      </section>
      {log.sources.length > 0 && (
        <section>
          <h2 className="eyebrow">{count(log.sources.length, "source")}</h2>
          {log.sources.toReversed().map((source) => (
            <SourceButton key={source.number} source={source} />
          ))}
        </section>
      )}
    </>
  );
}

const AGENT_STATES = {
  [State.STATE_UNSPECIFIED]: { name: "Waiting", icon: Circle },
  [State.SEARCHING]: { name: "Searching", icon: Spinner },
  [State.WRITING]: { name: "Writing", icon: Spinner },
  [State.DONE]: { name: "Done", icon: Check },
  [State.FAILED]: { name: "Failed", icon: CircleAlert },
};

function standingOf(agent: Agent, { finished, waiting }: Log) {
  if (isWorking(agent) && finished) return { name: "Stopped", icon: CircleStop };
  if (isWorking(agent) && waiting) return { name: "Paused", icon: Pause };
  return AGENT_STATES[agent.state];
}

function Agents({ log }: { log: Log }) {
  return (
    <ul className="agents">
      {log.agents.map((agent) => {
        const { name, icon: Icon } = standingOf(agent, log);
        return (
          <li key={agent.id}>
            <Icon />
            <bdi className="clipped">{headingOf(log, agent.id) || capital(agent.id)}</bdi>
            <span className="muted small">
              {dotted(name, agent.seconds && duration(agent.seconds))}
            </span>
            <p className="muted small clipped">{factsOf(agent)}</p>
            {agent.problem && <p className="small problem">{agent.problem}</p>}
          </li>
        );
      })}
    </ul>
  );
}

function factsOf({ role, provider, model, fallback, sources, words }: Agent): string {
  return dotted(
    model ? `${provider}/${model}` : role,
    fallback && "fallback",
    sources && count(sources, "source"),
    words && count(words, "word"),
  );
}

function Thinking({ lines }: { lines: Progress[] }) {
  return (
    <ol className="thinking">
      {lines.map(({ time, message, warning }, index) => (
        <li key={index}>
          <time>{clock(time)}</time>
          <p className="grow" dir="auto">
            {warning && <TriangleAlert role="img" aria-label="Warning" />} {message}
          </p>
        </li>
      ))}
    </ol>
  );
}
