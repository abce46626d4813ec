import { CircleAlert, Cpu, Globe, Repeat2 } from "lucide-react";
import { useCall } from "@/api/queries";
import { research } from "@/api/services";
import { NoModelYet } from "@/ask/Welcome";
import { count, figure } from "@/format";
import { Part } from "@/ui/Page";
import { Loaded } from "@/ui/states";

export function Providers() {
  const overview = useCall(research.getOverview, {});
  return (
    <Part title="Providers" lead="Their keys are set on the server, and never reach a browser.">
      <Loaded query={overview}>
        {({ providers, searchBackends, runs, cachedRuns }) => (
          <div>
            {!providers.length && <NoModelYet />}
            <ul className="list">
              {providers.map(({ name, problem }) => (
                <li key={name}>
                  {problem ? <CircleAlert /> : <Cpu />}
                  <div className="grow">
                    {name}
                    {problem && <p className="small problem">{problem}</p>}
                  </div>
                  <span className="badge">{problem ? "Being skipped" : "No known problem"}</span>
                </li>
              ))}
              <li>
                <Globe /> Search: {searchBackends.join(", ") || "none"}
              </li>
              <li>
                <Repeat2 /> Reused answers: {figure(cachedRuns)} of your {count(runs, "run")}
              </li>
            </ul>
          </div>
        )}
      </Loaded>
    </Part>
  );
}
