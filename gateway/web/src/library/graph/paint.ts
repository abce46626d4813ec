import type { ZoomTransform } from "d3-zoom";
import { type Edge, type Entity, type Network, radiusOf } from "./model";

const MOST_LABELS = 80;

type Scene = Network & { view: ZoomTransform; chosen?: string };

/** Draws everything in a few paths, since a stroke for each of thousands of edges is slow. */
export function paint(canvas: HTMLCanvasElement, { entities, edges, view, chosen }: Scene): void {
  const pen = canvas.getContext("2d");
  if (!pen) return;
  const { color, backgroundColor, fontFamily } = getComputedStyle(canvas);
  pen.reset();
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.strokeStyle = pen.fillStyle = color;

  const near = edges.filter(
    ({ source, target }) => source.name === chosen || target.name === chosen,
  );
  const neighbours = new Set(near.flatMap(({ source, target }) => [source, target]));
  const dimming = near.length ? 0.3 : 1;
  lines(pen, view, edges, 0.26 * dimming);
  dots(pen, view, entities, 0.8 * dimming);
  lines(pen, view, near, 0.8);
  dots(pen, view, neighbours, 1);

  pen.font = `12px ${fontFamily}`;
  pen.strokeStyle = backgroundColor;
  labels(pen, view, near.length ? entities.filter((entity) => neighbours.has(entity)) : entities);
}

function lines(pen: CanvasRenderingContext2D, view: ZoomTransform, edges: Edge[], alpha: number) {
  pen.globalAlpha = alpha;
  pen.beginPath();
  for (const { source, target } of edges) {
    pen.moveTo(view.applyX(source.x), view.applyY(source.y));
    pen.lineTo(view.applyX(target.x), view.applyY(target.y));
  }
  pen.stroke();
}

const sizeOn = (view: ZoomTransform, entity: Entity) =>
  radiusOf(entity) * Math.min(view.k ** 0.7, 1.4);

function dots(
  pen: CanvasRenderingContext2D,
  view: ZoomTransform,
  entities: Iterable<Entity>,
  alpha: number,
) {
  pen.globalAlpha = alpha;
  pen.beginPath();
  for (const entity of entities) {
    const [x, y] = view.apply([entity.x, entity.y]);
    pen.moveTo(x, y);
    pen.arc(x, y, sizeOn(view, entity), 0, 2 * Math.PI);
  }
  pen.fill();
}

/** Names the best connected entities in view, leaving out any name that would cover another. */
function labels(pen: CanvasRenderingContext2D, view: ZoomTransform, entities: Entity[]) {
  const placed: { x: number; y: number; half: number }[] = [];
  const { clientWidth, clientHeight } = pen.canvas;
  pen.globalAlpha = 1;
  pen.textAlign = "center";
  pen.lineJoin = "round";
  pen.lineWidth = 3;
  for (const entity of entities) {
    const text = entity.name.length > 28 ? `${entity.name.slice(0, 27)}…` : entity.name;
    const [x, y] = [view.applyX(entity.x), view.applyY(entity.y) + sizeOn(view, entity) + 14];
    const half = text.length * 3.3 + 4;
    if (x < 0 || y < 0 || x > clientWidth || y > clientHeight) continue;
    if (
      placed.some(
        (other) => Math.abs(other.y - y) < 16 && Math.abs(other.x - x) < other.half + half,
      )
    )
      continue;
    pen.strokeText(text, x, y);
    pen.fillText(text, x, y);
    if (placed.push({ x, y, half }) === MOST_LABELS) return;
  }
}
