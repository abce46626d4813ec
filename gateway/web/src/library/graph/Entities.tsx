/** The graph in words, which is also the way to explore it by keyboard. */
import { X } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { dotted, percent } from "@/format";
import { IconButton } from "@/ui/buttons";
import type { Entity } from "./model";

const MOST_LISTED = 50;

type Choosing = { onChoose: (name?: string) => void };

export function EntityList({ entities, onChoose }: Choosing & { entities: Entity[] }) {
  const [text, setText] = useState("");
  const found = entities.filter(({ name }) => name.toLowerCase().includes(text.toLowerCase()));
  return (
    <>
      <input
        className="input"
        type="search"
        aria-label="Find an entity"
        placeholder="Find an entity"
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
      <div>
        {found.slice(0, MOST_LISTED).map(({ name, relations }) => (
          <button key={name} type="button" className="entity" onClick={() => onChoose(name)}>
            <bdi className="clipped grow">{name}</bdi>{" "}
            <span className="count">{relations.length}</span>
          </button>
        ))}
      </div>
      {!found.length && (
        <p className="muted">None matches. Lower the confidence, or try other words.</p>
      )}
    </>
  );
}

export function EntityRelations({ entity, onChoose }: Choosing & { entity: Entity }) {
  const named = (name: string) =>
    name === entity.name ? (
      <bdi>{name}</bdi>
    ) : (
      <button type="button" className="other" onClick={() => onChoose(name)}>
        <bdi>{name}</bdi>
      </button>
    );
  return (
    <>
      <header className="row">
        <h2 className="grow" dir="auto">
          {entity.name}
        </h2>
        <IconButton icon={X} label="Back to all entities" autoFocus onClick={() => onChoose()} />
      </header>
      {entity.relations.map(({ subject, predicate, object, confidence, proofs }, index) => (
        <div key={index} className="relation">
          <p>
            {named(subject)} <bdi className="muted">{predicate}</bdi> {named(object)}{" "}
            <span className="badge">{percent(confidence)}</span>
          </p>
          {proofs.map(({ quote, source, page, runId }, place) => (
            <blockquote key={place} className="small">
              <p dir="auto">{quote}</p>
              <Link className="muted" href={`/runs/${runId}`}>
                {dotted(source?.title || "Its report", page && `page ${page}`)}
              </Link>
            </blockquote>
          ))}
        </div>
      ))}
    </>
  );
}
