import type { Relation } from "@proto/library_pb";
import type { SimulationNodeDatum } from "d3-force";

export type Entity = SimulationNodeDatum & {
  name: string;
  relations: Relation[];
  x: number;
  y: number;
};
export type Edge = { source: Entity; target: Entity };
/** Entities come best connected first. */
export type Network = { entities: Entity[]; edges: Edge[] };

export function networkOf(relations: Relation[]): Network {
  const byName = new Map<string, Entity>();
  function entity(name: string, relation: Relation): Entity {
    // The simulation gives a first place to whatever has none.
    const found = byName.get(name) ?? { name, relations: [], x: Number.NaN, y: Number.NaN };
    byName.set(name, found);
    found.relations.push(relation);
    return found;
  }
  const edges = relations.map((relation) => ({
    source: entity(relation.subject, relation),
    target: entity(relation.object, relation),
  }));
  return {
    edges,
    entities: [...byName.values()].sort((a, b) => b.relations.length - a.relations.length),
  };
}

export const radiusOf = (entity: Entity) =>
  Math.min(2.5 + 1.6 * Math.sqrt(entity.relations.length), 14);
