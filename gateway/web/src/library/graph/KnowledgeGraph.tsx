import type { Relation, Workspace } from "@proto/library_pb";
import { Maximize, Network as NetworkIcon, ZoomIn, ZoomOut } from "lucide-react";
import { useEffect, useMemo, useRef, useState } from "react";
import { Link } from "wouter";
import { useCall } from "@/api/queries";
import { library } from "@/api/services";
import { count, dotted, figure, percent } from "@/format";
import { IconButton } from "@/ui/buttons";
import { Empty, Loaded } from "@/ui/states";
import { EntityList, EntityRelations } from "./Entities";
import { ForceView } from "./ForceView";
import { type Network, networkOf } from "./model";

const MOST_RELATIONS = 4000;

export default function KnowledgeGraph({ workspace }: { workspace: Workspace }) {
  const graph = useCall(library.getGraph, { id: workspace.id, limit: MOST_RELATIONS });
  return (
    <Loaded query={graph}>
      {({ relations }) =>
        relations.length ? (
          <Explorer relations={relations} total={workspace.relations} />
        ) : (
          <Empty icon={NetworkIcon} title="No knowledge yet">
            <Link href={`/?workspace=${workspace.id}`}>Ask this workspace a question</Link>. A model
            then draws entities and relations from the report's supported sentences.
          </Empty>
        )
      }
    </Loaded>
  );
}

function Explorer({ relations, total }: { relations: Relation[]; total: number }) {
  const [least, setLeast] = useState(0);
  const [chosen, setChosen] = useState<string>();
  const network = useMemo(
    () => networkOf(relations.filter(({ confidence }) => confidence >= least)),
    [relations, least],
  );
  const entity = network.entities.find(({ name }) => name === chosen);
  return (
    <>
      <div className="row muted small">
        <label className="row">
          Least confidence
          <input
            type="range"
            min={0}
            max={1}
            step={0.01}
            value={least}
            onChange={(event) => setLeast(event.target.valueAsNumber)}
          />
        </label>
        <span className="grow">{percent(least)}</span>
        <span role="status">
          {dotted(
            count(network.entities.length, "entity", "entities"),
            count(network.edges.length, "relation"),
            total > relations.length && `the most confident of ${figure(total)}`,
          )}
        </span>
      </div>
      <div className="explorer">
        <Canvas network={network} chosen={chosen} onChoose={setChosen} />
        <section className="entities" aria-label="Entities">
          {entity ? (
            <EntityRelations key={entity.name} entity={entity} onChoose={setChosen} />
          ) : (
            <EntityList entities={network.entities} onChoose={setChosen} />
          )}
        </section>
      </div>
    </>
  );
}

type CanvasProps = { network: Network; chosen?: string; onChoose: (name?: string) => void };

function Canvas({ network, chosen, onChoose }: CanvasProps) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const [view, setView] = useState<ForceView>();
  useEffect(() => {
    const made = new ForceView(canvas.current as HTMLCanvasElement, onChoose);
    setView(made);
    return () => made.close();
  }, [onChoose]);
  useEffect(() => view?.show(network), [view, network]);
  useEffect(() => view?.choose(chosen), [view, chosen]);
  return (
    <div className="graph">
      <canvas
        ref={canvas}
        role="img"
        aria-label="The graph. The list of entities holds the same."
      />
      <div className="graph-tools floating">
        <IconButton icon={ZoomIn} label="Zoom in" onClick={() => view?.zoomBy(1.5)} />
        <IconButton icon={ZoomOut} label="Zoom out" onClick={() => view?.zoomBy(1 / 1.5)} />
        <IconButton icon={Maximize} label="Show all" onClick={() => view?.fit()} />
      </div>
    </div>
  );
}
